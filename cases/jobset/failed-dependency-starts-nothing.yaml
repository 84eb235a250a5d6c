title: A replicated Job never starts if the one that it waits for fails the JobSet
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L353
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {init: 1}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Ready}]
steps:
  - eventually: {job: Failed}
    within: 20s
  - always: {object: Job, count: 1, allOf: [{pod: worker, created: 0}]}
    for: 1s
