title: A native sidecar that crashes is restarted, and the job carries on
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/pods/sidecar-containers.md
job:
  roles:
    leader:
      pod:
        initContainers: [{name: proxy, restartPolicy: Always}]
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, container: proxy, code: 1}
  - always: {job: Unfinished, pod: leader, phase: Running, created: 1}
    for: 3s
