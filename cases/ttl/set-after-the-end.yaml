title: A TTL that is added to a finished job is honoured, or the change is refused
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#ttl-mechanism-for-finished-jobs
job:
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - patch: {policy: {ttlSecondsAfterFinished: 1}}
  - eventually:
      anyOf: [{job: Deleted}, {patch: rejected}]
