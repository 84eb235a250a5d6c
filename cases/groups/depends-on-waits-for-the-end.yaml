title: A replicated Job that depends on another being complete starts only then
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Complete}]
steps:
  - given: {pod: leader, phase: Running}
  - always: {pod: worker, created: 0}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Unfinished, pod: worker, phase: Running}
