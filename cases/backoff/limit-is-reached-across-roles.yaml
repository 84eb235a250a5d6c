title: Restarts of init and main containers, under OnFailure and Always, add up, and reaching the limit fails the job
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-backoff-failure-policy
needs: [restarts-in-place, worker-failure-fails-job]
job:
  policy: {backoffLimit: 2}
  roles:
    leader: {restartPolicy: OnFailure, init: [1, 0]}
    worker: {restartPolicy: Always}
steps:
  - eventually: {job: Running, pod: all, phase: Running}
    within: 20s
  - exit: {pod: worker, code: 1}
  - eventually: {job: Failed}
