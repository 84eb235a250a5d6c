title: Recreate remakes each Job once its own pods are gone, and BlockingRecreate only once all are
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L501
dialects: [jobset]
exactJob: true
job:
  name: eager
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker: {onTerm: ignore, gracePeriod: 25}
steps:
  - submit:
      as: blocking
      job:
        name: blocking
        policy: {maxRestarts: 1}
        roles: {leader: {}, worker: {onTerm: ignore, gracePeriod: 8}}
        fields: {jobset: {spec.failurePolicy.restartStrategy: BlockingRecreate}}
  - given: {pod: all, phase: Running, allOf: [{of: blocking, pod: all, phase: Running}]}
  - exit: {of: blocking, pod: leader, code: 1}
  - exit: {pod: leader, code: 1}
  - eventually: {allOf: [{pod: leader, created: 2}, {pod: worker, phase: Terminating, created: 1}]}
    within: 20s
  - never:
      anyOf:
        - {pod: worker, phase: Terminating, created: 2}
        - {of: blocking, allOf: [{pod: leader, created: 2}, {pod: worker, phase: Terminating}]}
    for: 2s
  - eventually: {of: blocking, pod: all, phase: Running, created: 4}
    within: 20s
