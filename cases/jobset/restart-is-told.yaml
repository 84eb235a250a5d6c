title: A restart remakes every Job, finished ones too, and shows in the counts, the labels, a condition and a warning
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L210
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 2}
  roles:
    leader: {script: 0}
    worker: {init: wait}
steps:
  - given: {pod: leader, phase: Succeeded, allOf: [{pod: worker, phase: Pending}]}
  - exit: {pod: worker, container: conformance-init, code: 1}
  - eventually:
      pod: all
      created: 4
      labels: {jobset.sigs.k8s.io/restart-attempt: "1"}
      cel: >-
        job.status.restarts == 1 && has(job.status.restartsCountTowardsMax) && job.status.restartsCountTowardsMax == 1
        && !has(job.status.terminalState)
        && (children + pods).all(o, o.metadata.annotations.exists(k, k.endsWith('/restart-attempt') && o.metadata.annotations[k] == '1'))
    within: 20s
  - eventually: {object: Event, where: "object.type == 'Warning' && object.reason == 'RestartJobSetFailurePolicyAction'"}
    within: 60s  # an operator sends its events late when it is busy
  # It is restarting until every Job is ready or has succeeded.
  - always:
      job: Restarting
      cel: conditions.exists(c, c.reason == 'DefaultFailurePolicy' && c.message.contains('-worker-0'))
    for: 1s
  - exit: {pod: worker, container: conformance-init, code: 0}
  - eventually:
      cel: conditions.exists(c, c.type == 'RestartingJobSet' && c.status == 'False' && c.reason == 'JobsReady')
  - exit: {pod: worker, code: 1}
  - eventually: {job: Restarting, pod: worker, phase: Pending, created: 3, cel: job.status.restarts == 2}
    within: 20s
  - exit: {pod: worker, container: conformance-init, code: 1}
  - eventually:
      job: Failed
      not: {job: Restarting}
      cel: >-
        job.status.restarts == 2 && job.status.restartsCountTowardsMax == 2
        && conditions.exists(c, c.type == 'Failed' && c.reason == 'ReachedMaxRestarts')
