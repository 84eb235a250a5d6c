title: A JobSet with no replicated Jobs is not refused by the rule about the first one
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L127
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs: []
steps:
  - eventually: {not: {job: Rejected, refusal: DependsOn}}
