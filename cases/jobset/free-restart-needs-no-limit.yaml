title: RestartJobSetAndIgnoreMaxRestarts restarts a JobSet that sets no maxRestarts
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L423
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    jobset:
      spec.failurePolicy.rules:
        - {name: free, action: RestartJobSetAndIgnoreMaxRestarts}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: 2, cel: job.status.restarts == 1}
    within: 20s
