title: A job whose new pod is slow to reach the operator's cache gets no second one, and does not fail
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    leader: {}
steps:
  - fault: {delayWatch: 3s, resource: child}
  - submit: main
  - given: {fault: landed}
  - touch: main
  - always: {job: Unfinished, pod: leader, created: {max: 1}}
    for: 5s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
