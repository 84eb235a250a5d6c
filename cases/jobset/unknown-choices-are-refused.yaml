title: A value that is not among a field's choices is refused, and so is a name that two entries share
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L127
dialects: [jobset]
exactJob: true
job: &job
  policy: {suspend: true}
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - submit:
      as: action
      job: {<<: *job, name: action, fields: {jobset: {spec.failurePolicy.rules: [{name: a, action: Shrug}]}}}
    expect: rejected
  - eventually: {of: action, job: Rejected, refusal: action}
  - submit:
      as: strategy
      job: {<<: *job, name: strategy, fields: {jobset: {spec.failurePolicy.restartStrategy: Somehow}}}
    expect: rejected
  - eventually: {of: strategy, job: Rejected, refusal: restartStrategy}
  - submit:
      as: order
      job: {<<: *job, name: order, fields: {jobset: {spec.startupPolicy.startupPolicyOrder: Backwards}}}
    expect: rejected
  - eventually: {of: order, job: Rejected, refusal: startupPolicyOrder}
  - submit:
      as: awaited
      job: {<<: *job, name: awaited, fields: {jobset: {"spec.replicatedJobs[1].dependsOn": [{name: leader, status: Failed}]}}}
    expect: rejected
  - eventually: {of: awaited, job: Rejected, refusal: status}
  - submit:
      as: retention
      job: {<<: *job, name: retention, fields: {jobset: {spec.volumeClaimPolicies: [{retentionPolicy: {whenDeleted: Archive}, templates: [{metadata: {name: cache}}]}]}}}
    expect: rejected
  - eventually: {of: retention, job: Rejected, refusal: whenDeleted}
  - submit:
      as: namesake
      job: {<<: *job, name: namesake, fields: {jobset: {"spec.replicatedJobs[1].name": leader}}}
    expect: rejected
  - eventually: {of: namesake, job: Rejected, refusal: Duplicate}
  - submit:
      as: awaited-twice
      job: {<<: *job, name: awaited-twice, fields: {jobset: {"spec.replicatedJobs[1].dependsOn": [{name: leader, status: Ready}, {name: leader, status: Complete}]}}}
    expect: rejected
  - eventually: {of: awaited-twice, job: Rejected, refusal: Duplicate}
