title: A start order, by InOrder or by dependsOn, holds for every replicated Job, and again after a restart
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L548
dialects: [jobset]
exactJob: true
job:
  name: ordered
  policy: {maxRestarts: 1}
  roles:
    first: {}
    second: {init: wait}
    third: {}
  fields:
    jobset:
      spec.replicatedJobs[name=second].replicas: 2
      spec.startupPolicy.startupPolicyOrder: InOrder
steps:
  - submit:
      as: chained
      job:
        name: chained
        policy: {maxRestarts: 1}
        roles: {first: {}, second: {}}
        fields: {jobset: {"spec.replicatedJobs[name=second].dependsOn": [{name: first, status: Complete}]}}
  - eventually: {pod: second, phase: Pending, allOf: [{of: chained, pod: first, phase: Running}]}
  - exit: {pod: second-0, container: conformance-init, code: 0}
  - exit: {of: chained, pod: first, code: 0}
  - always: &waiting
      cel: >-
        !children.exists(c, c.metadata.name.contains('-third-'))
        && conditions.exists(c, c.type == 'StartupPolicyInProgress' && c.status == 'True' && c.reason == 'InOrderStartupPolicyInProgress')
    for: 2s
  - exit: {pod: second-1, container: conformance-init, code: 0}
  - eventually:
      pod: all
      phase: Running
      cel: conditions.exists(c, c.type == 'StartupPolicyCompleted' && c.status == 'True')
      allOf: [{of: chained, pod: second, phase: Running}]
  - exit: {pod: third, code: 1}
  - exit: {of: chained, pod: second, code: 1}
  - eventually:
      allOf:
        - {pod: second, phase: Pending, created: 4}
        - {pod: third, phase: Gone}
        - *waiting
        - {of: chained, pod: first, phase: Running, created: 2}
    within: 20s
  - always: {allOf: [*waiting, {of: chained, pod: second, created: 1}]}
    for: 1s
