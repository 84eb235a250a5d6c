title: A dependency that is complete is not run again when the JobSet resumes
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L154
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {script: 0}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].dependsOn: [{name: leader, status: Complete}]
steps:
  - given: {pod: worker, phase: Running}
  - suspend: main
  - given: {job: Suspended, pod: worker, phase: Gone}
  - resume: main
  - eventually: {pod: worker, phase: Running, created: 2, allOf: [{pod: leader, created: 1}]}
