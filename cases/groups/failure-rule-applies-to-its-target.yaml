title: A rule that fails the JobSet for one replicated Job leaves the others their restarts
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
dialects: [jobset]
job:
  policy: {maxRestarts: 3}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.failurePolicy.rules: [{name: fatal, action: FailJobSet, targetReplicatedJobs: [leader]}]
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually:
      job: Unfinished
      allOf: [{pod: leader, phase: Running, created: 2}, {pod: worker, phase: Running, created: 2}]
    within: 20s
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed, pod: leader, created: 2}
