title: Under OnFailure, a job whose node was lost and comes back goes on, and can succeed
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    leader: {restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: leader, do: lose}
  - node: {pod: leader, do: restore}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: {min: 2}}
    within: 20s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
