title: When the TTL deletes a job, its pods go too
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#ttl-mechanism-for-finished-jobs
job:
  policy: {ttlSecondsAfterFinished: 0, cleanPodPolicy: None}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {pod: leader, phase: Gone}
  - eventually: {job: Deleted}
