title: Under OnFailure, a failed container runs again in the same pod, and the job can still succeed
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
needs: [restarts-in-place]
job:
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Unfinished, pod: leader, phase: Running, attempts: 2, created: 1}
    within: 20s
  - never: {job: Finished}
    for: 2s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
