title: A Job that has succeeded is not run again when its own TTL removes it before the JobSet ends
level: advisory
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L330
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=leader].template.spec.ttlSecondsAfterFinished: 1
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  # A slow operator may find the Job gone before it has counted its success.
  - given: {anyOf: [{cel: "job.status.replicatedJobsStatus.exists(s, s.succeeded == 1)"}, {pod: leader, created: 2}]}
  - always: {pod: leader, created: 1}
    for: 5s
