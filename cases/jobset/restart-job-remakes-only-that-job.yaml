title: RestartJob remakes the failed Job alone, and counts that at its index and in its pods' labels
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L429
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
      spec.failurePolicy.rules: [{name: alone, action: RestartJob, targetReplicatedJobs: [worker]}]
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually:
      pod: worker-1
      phase: Running
      created: 2
      labels: {jobset.sigs.k8s.io/job-restart-attempt: "1", jobset.sigs.k8s.io/restart-attempt: "0"}
    within: 20s
  - always:
      allOf: [{pod: leader, phase: Running, created: 1}, {pod: worker-0, phase: Running, created: 1}]
      cel: >-
        job.status.restarts == 0 && job.status.replicatedJobsStatus.all(s, s.name != 'worker'
          || s.?jobRestarts.orValue([]) == [0, 1] && s.?jobRestartsCountTowardsMax.orValue([]) == [0, 1])
    for: 1s
