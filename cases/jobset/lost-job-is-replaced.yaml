title: A Job that is deleted is made again without counting as a restart, and one that cannot be made gives a warning
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L122
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true, maxRestarts: 1}
  roles:
    worker: {}
steps:
  - submit: {as: broken, job: {name: broken, roles: {worker: {pod: {activeDeadlineSeconds: -1}}}}}
  - given: {job: Suspended, object: Job}
  # Once all is quiet, only the loss itself can wake the operator. The Job has no pod yet that could outlive it.
  - always: {object: Job}
    for: 2s
  - delete: {object: Job}
  - eventually: {job: Unfinished, object: Job, cel: job.status.restarts == 0}
  - eventually:
      of: broken
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'JobCreationFailed'"}
    within: 60s  # an operator sends its events late when it is busy
