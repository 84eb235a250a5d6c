title: A restart during another gives the Restarting condition its own rule and Job, and leaves its time alone
level: extended
basis: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md
dialects: [jobset]
exactJob: true
job:
  policy: {maxRestarts: 2}
  roles:
    leader: {init: wait}
    worker: {init: wait}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: first, action: RestartJobSet, targetReplicatedJobs: [leader]}
        - {name: second, action: RestartJobSet}
steps:
  - exit: {pod: leader, container: conformance-init, code: 1}
  - given: {job: Restarting, pod: all, phase: Pending, created: 4}
  - wait: 2s  # times are in whole seconds
  - exit: {pod: worker, container: conformance-init, code: 1}
  - eventually:
      job: Restarting
      pod: all
      created: 6
      cel: >-
        conditions.exists(c, c.reason.contains('second') && c.message.contains('-worker-0')
          && children.all(j, timestamp(j.metadata.creationTimestamp) >= timestamp(c.lastTransitionTime) + duration('2s')))
    within: 20s
