title: A job started under one version of the operator finishes under the next, on the same pods
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - operator: upgrade
  - always: {job: Unfinished, pod: leader, phase: Running, attempts: 1}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, pod: leader, created: 1}
