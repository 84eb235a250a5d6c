title: Jobs that fail in the same attempt cost one restart between them
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L213
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 1}
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  - given: {pod: all, phase: Running}
  - operator: stop
  - exit: {pod: worker, code: 1}
  - given: {cel: "children.all(c, has(c.status.conditions) && c.status.conditions.exists(d, d.type == 'Failed'))"}
  - operator: start
  - eventually:
      job: Unfinished
      pod: worker
      phase: Running
      created: 4
      cel: job.status.restarts == 1 && job.status.restartsCountTowardsMax == 1
    within: 20s
