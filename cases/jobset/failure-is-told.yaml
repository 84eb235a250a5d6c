title: A JobSet that may not restart fails with its first failed Job, and says why in terminalState, a condition and a warning
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L141
dialects: [jobset]
exactJob: true
job:
  name: no-policy
  roles: &roles
    leader: {}
    worker: {}
steps:
  - submit: {as: zero, job: {name: no-restarts, roles: *roles, fields: {jobset: {spec.failurePolicy.restartStrategy: Recreate}}}}
  - submit:
      as: rule
      job:
        name: fatal-rule
        policy: {maxRestarts: 3}
        roles: *roles
        fields: {jobset: {spec.failurePolicy.rules: [{name: fatal, action: FailJobSet}]}}
  - given: {pod: all, phase: Running, allOf: [{of: zero, pod: all, phase: Running}, {of: rule, pod: all, phase: Running}]}
  - exit: {pod: worker, code: 1}
  - exit: {of: zero, pod: worker, code: 1}
  - exit: {of: rule, pod: worker, code: 1}
  - eventually: &failed
      pod: leader
      phase: Gone
      cel: >-
        has(job.status.terminalState) && job.status.terminalState == 'Failed' && job.status.restarts == 0
        && size(conditions) == 1 && conditions[0].message.contains(job.metadata.name + '-worker-0')
        && conditions[0].reason == {
          'no-policy': 'FailedJobs', 'no-restarts': 'ReachedMaxRestarts', 'fatal-rule': 'FailJobSetFailurePolicyAction'
        }[job.metadata.name]
      allOf:
        - {job: Failed, pod: worker, phase: Failed}
        - {object: Event, where: "object.type == 'Warning' && conditions.exists(c, c.reason == object.reason)"}
    within: 60s  # an operator sends its events late when it is busy
  - eventually: {<<: *failed, of: zero}
    within: 60s
  - eventually: {<<: *failed, of: rule}
    within: 60s
