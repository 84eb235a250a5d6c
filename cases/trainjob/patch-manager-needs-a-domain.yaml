title: A patch is refused unless its manager's name starts with a domain
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#the-manager-field
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    trainjob:
      spec.runtimePatches: [{manager: me}]
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: manager}
