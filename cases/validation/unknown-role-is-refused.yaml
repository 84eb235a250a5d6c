title: A role that the job's kind does not have is refused
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/webhooks/pytorch/pytorchjob_webhook.go
dialects: [pytorchjob, xgboostjob, paddlejob, jaxjob]
exactJob: true
job:
  roles:
    leader: {}
  fields:
    pytorchjob: {spec.pytorchReplicaSpecs.Helper: {template: {spec: {containers: [{name: pytorch, image: none}]}}}}
    xgboostjob: {spec.xgbReplicaSpecs.Helper: {template: {spec: {containers: [{name: xgboost, image: none}]}}}}
    paddlejob: {spec.paddleReplicaSpecs.Helper: {template: {spec: {containers: [{name: paddle, image: none}]}}}}
    jaxjob: {spec.jaxReplicaSpecs.Helper: {template: {spec: {containers: [{name: jax, image: none}]}}}}
steps:
  - submit: main
    expect: rejected
