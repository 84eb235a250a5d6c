title: Under the success policy Any, one Job of a replicated Job is enough
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go
dialects: [jobset]
job:
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
      spec.successPolicy: {operator: Any, targetReplicatedJobs: [worker]}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - eventually: {job: Succeeded}
