title: A resumed JobSet that has a pod no longer says that it is suspended, though dependsOn still holds Jobs back
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L110
dialects: [jobset]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    leader: {init: wait}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Ready}]
steps:
  - given: {job: Suspended}
  - resume: main
  - given: {pod: leader, phase: Pending}
  - eventually: {not: {job: Suspended}}
