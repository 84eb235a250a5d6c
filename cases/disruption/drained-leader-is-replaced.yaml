title: A leader removed through the Eviction API, as in a node drain, is created again and can finish the job
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    leader: {restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: leader}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 20s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
