title: Under the start order InOrder, a replicated Job starts only when the one before it is ready
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
dialects: [jobset]
exactJob: true
job:
  roles:
    leader:
      pod:
        initContainers: [{name: download}]
    worker: {}
  fields:
    jobset:
      spec.startupPolicy.startupPolicyOrder: InOrder
steps:
  - given: {pod: leader, phase: Pending}
  - always: {pod: worker, created: 0}
    for: 3s
  - exit: {pod: leader, container: download, code: 0}
  - eventually: {pod: all, phase: Running}
