title: An immutable policy can be neither taken out of a JobSet nor added to it
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L132
dialects: [jobset]
exactJob: true
job:
  policy: {managedBy: example.com/other}  # so that the controller never has to deal with the result
  roles:
    worker: {}
parameters:
  - {field: spec.network, value: null}
  - {field: spec.successPolicy, value: null}
  - {field: spec.failurePolicy.maxRestarts, value: 3}
steps:
  - patch: {fields: {jobset: {"${field}": "${value}"}}}
    expect: rejected
  - eventually: {patch: rejected}
