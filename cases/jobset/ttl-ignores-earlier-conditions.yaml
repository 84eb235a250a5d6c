title: A JobSet's TTL counts from its end, and not from a condition that it got earlier
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L178
dialects: [jobset]
exactJob: true
job:
  policy: {ttlSecondsAfterFinished: 6}
  roles:
    worker: {}
  fields:
    jobset:
      spec.startupPolicy.startupPolicyOrder: InOrder
steps:
  - given: {pod: all, phase: Running, cel: "conditions.exists(c, c.type == 'StartupPolicyCompleted')"}
  - wait: 6s
  - exit: {pod: worker, code: 0}
  - eventually: {job: Deleted}
    notBefore: 4s
    within: 20s
