title: The backoff limit counts the restarts of all of a role's replicas together
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-backoff-failure-policy
needs: [worker-failure-fails-job]
job:
  policy: {backoffLimit: 2}
  roles:
    worker: {replicas: 3, restartPolicy: OnFailure}
steps:
  - given: {pod: worker, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Failed}
