title: A coordinator that would be refused in a new JobSet is refused in a change too
level: advisory
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L162
dialects: [jobset]
exactJob: true
job:
  policy: {managedBy: example.com/other}  # so that the controller never has to deal with the result
  roles:
    worker: {}
steps:
  - patch: {fields: {jobset: {spec.coordinator.replicatedJob: nobody}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: coordinator}
