title: A replicated Job with no replicas gets no Job, and holds up neither one that depends on it nor success
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L335
dialects: [jobset]
exactJob: true
job:
  roles:
    spare: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=spare].replicas: 0
      spec.replicatedJobs[name=worker].dependsOn: [{name: spare, status: Complete}]
steps:
  - eventually: {pod: worker, phase: Running, cel: size(children) == 1}
  - exit: {pod: worker, code: 0}
  - eventually: {job: Succeeded, cel: size(children) == 1}
