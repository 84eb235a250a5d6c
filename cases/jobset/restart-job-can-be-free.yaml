title: RestartJobAndIgnoreMaxRestarts remakes the failed Job without needing or using up a restart
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L434
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 0}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
      spec.failurePolicy.rules: [{name: alone, action: RestartJobAndIgnoreMaxRestarts, targetReplicatedJobs: [worker]}]
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually:
      pod: worker-1
      phase: Running
      created: 2
      cel: >-
        job.status.replicatedJobsStatus.exists(s, s.?jobRestarts.orValue([]) == [0, 1]
          && s.?jobRestartsCountTowardsMax.orValue([]).all(n, n == 0))
    within: 20s
