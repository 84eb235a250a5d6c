title: A restart under RestartJobSetAndIgnoreMaxRestarts neither needs nor uses up one of maxRestarts
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L421
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: free, action: RestartJobSetAndIgnoreMaxRestarts, targetReplicatedJobs: [worker]}
        - {name: counted, action: RestartJobSet}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually:
      pod: all
      phase: Running
      created: 4
      was: Restarting
      cel: job.status.restarts == 1 && !has(job.status.restartsCountTowardsMax)
    within: 20s
  - exit: {pod: leader, code: 1}
  - eventually:
      pod: all
      phase: Running
      created: 6
      cel: job.status.restarts == 2 && has(job.status.restartsCountTowardsMax) && job.status.restartsCountTowardsMax == 1
    within: 20s
  - exit: {pod: worker, code: 1}
  - eventually:
      job: Unfinished
      pod: all
      created: 8
      labels: {jobset.sigs.k8s.io/restart-attempt: "3"}
      cel: >-
        job.status.restarts == 3 && job.status.restartsCountTowardsMax == 1
        && (children + pods).all(o, [o.metadata.labels, o.metadata.annotations].all(m,
          m.exists(k, k == 'jobset.sigs.k8s.io/restart-attempt' && m[k] == '3')))
    within: 20s
  - eventually:
      allOf:
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'FailurePolicy_free'"}
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'FailurePolicy_counted'"}
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'RestartJobSetAndIgnoreMaxRestartsFailurePolicyAction'"}
    within: 60s  # an operator sends its events late when it is busy
