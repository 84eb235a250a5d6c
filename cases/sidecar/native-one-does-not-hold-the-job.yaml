title: A job with a native sidecar succeeds when its main container does
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/pods/sidecar-containers.md
job:
  roles:
    leader:
      pod:
        initContainers: [{name: proxy, restartPolicy: Always}]
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
