title: A job whose priority class has a negative value, as low-priority work often does, gets its pods
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/scheduling-eviction/pod-priority-preemption.md
reproduces: [https://github.com/kubernetes-sigs/jobset/issues/1280]
exactJob: true
job:
  roles:
    worker:
      pod: {priorityClassName: spare}
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: spare}, value: -10}
  - submit: main
  - eventually: {pod: worker, created: 1}
