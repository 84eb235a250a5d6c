title: Restarts of an init container count towards the backoff limit
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-backoff-failure-policy
reproduces: [https://github.com/kubernetes/kubernetes/issues/77644]
job:
  policy: {backoffLimit: 1}
  roles:
    leader: {restartPolicy: OnFailure, init: 1}
steps:
  - given: {pod: leader, attempts: {min: 2}}
  - eventually: {job: Failed}
    within: 16s
