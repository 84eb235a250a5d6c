title: A create whose reply is lost makes no second pod
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    leader: {}
steps:
  - fault: {loseReply: create, resource: child}
  - submit: main
  - eventually: {pod: all, phase: Running}
  - always: {job: Unfinished, pod: leader, phase: Running, created: 1}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
