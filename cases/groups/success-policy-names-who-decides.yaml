title: A success policy that names one replicated Job ends the JobSet with that Job, and stops the others
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
dialects: [jobset]
job:
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.successPolicy: {operator: All, targetReplicatedJobs: [leader]}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
  - eventually: {pod: worker, phase: Active, count: 0}
