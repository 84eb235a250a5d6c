title: Under Never, a container that is killed for memory fails the job, and its pod stays to say why
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, by: oom}
  - eventually: {job: Failed}
  - always: {pod: leader, phase: Failed, created: 1}
    for: 2s
