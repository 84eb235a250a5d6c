title: Under OnFailure, a pod that the scheduler preempts is replaced, and the job can still succeed
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
job:
  roles:
    leader: {restartPolicy: OnFailure, onTerm: ignore, gracePeriod: 2}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: leader, by: preemption}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 20s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
