title: A job is refused if its name, deadline or manager is invalid, or its runtime does not exist
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {field: metadata.name, value: 1st, says: RFC 1035}
  - {field: metadata.name, value: two.labels, says: RFC 1035}
  - {field: metadata.name, value: name-in-64-characters-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, says: "63"}
  - {field: spec.activeDeadlineSeconds, value: 0, says: activeDeadlineSeconds}
  - {field: spec.managedBy, value: example.com/other, says: managedBy}
  - {field: spec.runtimeRef.name, value: "", says: runtimeRef}
  - {field: spec.runtimeRef.name, value: absent, says: absent}
  - {field: spec.runtimeRef.kind, value: null, says: ClusterTrainingRuntime}
  - {field: spec.runtimeRef.kind, value: Recipe, says: Recipe}
  - {field: spec.runtimeRef.apiGroup, value: example.com, says: example.com}
job:
  roles:
    worker: {}
  fields:
    trainjob:
      ${field}: ${value}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
