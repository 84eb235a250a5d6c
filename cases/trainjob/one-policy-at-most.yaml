title: A runtime with the policies of two frameworks is refused
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {one: torch, other: mpi}
  - {one: torch, other: jax}
  - {one: mpi, other: jax}
  - {one: jax, other: xgboost}
  - {one: mpi, other: flux}
job:
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.mlPolicy: {"${one}": {}, "${other}": {}}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: spec.mlPolicy}
