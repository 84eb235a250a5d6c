title: A Job template with neither parallelism nor completions gives one pod, whose Job is counted as ready
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L330
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {replicas: null}
steps:
  - eventually:
      pod: worker
      phase: Running
      created: 1
      cel: has(job.status.replicatedJobsStatus) && job.status.replicatedJobsStatus.map(s, s.ready) == [1]
