title: InOrder waits for every Job of each replicated Job in turn, after a resumption too, and its conditions follow
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L548
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    first: {init: wait}
    second: {script: 0}
    third: {init: wait}
  fields:
    jobset:
      spec.replicatedJobs[name=first].replicas: 2
      spec.startupPolicy.startupPolicyOrder: InOrder
steps:
  # The Jobs of a suspended JobSet are all made at once.
  - eventually:
      job: Suspended
      cel: size(children) == 4 && children.all(c, c.spec.suspend) && size(conditions) == 1
  - resume: main
  - eventually:
      pod: first
      phase: Pending
      cel: conditions.exists(c, c.type == 'StartupPolicyInProgress' && c.status == 'True')
  - exit: {pod: first-1, container: conformance-init, code: 0}
  - always:
      pod: all
      created: 2
      cel: "!conditions.exists(c, c.type == 'StartupPolicyCompleted' && c.status == 'True')"
    for: 2s
  - exit: {pod: first-0, container: conformance-init, code: 0}
  # A Job that has already succeeded has started too.
  - eventually: {pod: third, phase: Pending}
  - exit: {pod: third, container: conformance-init, code: 0}
  - eventually:
      not: {job: Suspended}
      cel: >-
        conditions.exists(c, c.type == 'StartupPolicyCompleted' && c.status == 'True' && c.reason == 'InOrderStartupPolicyCompleted')
        && conditions.exists(c, c.type == 'StartupPolicyInProgress' && c.status == 'False')
  # A second start puts the two conditions the other way round.
  - suspend: main
  - given: {pod: first, phase: Gone}
  - resume: main
  - eventually:
      cel: >-
        conditions.exists(c, c.type == 'StartupPolicyCompleted' && c.status == 'False')
        && conditions.exists(c, c.type == 'StartupPolicyInProgress' && c.status == 'True')
