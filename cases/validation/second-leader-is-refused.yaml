title: A job with two leaders is refused
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/webhooks/tensorflow/tfjob_webhook.go
dialects: [tfjob, pytorchjob, xgboostjob]
exactJob: true
job:
  roles:
    leader: {}
  fields:
    tfjob: {spec.tfReplicaSpecs.Master: {template: {spec: {containers: [{name: tensorflow, image: none}]}}}}
    pytorchjob: {spec.pytorchReplicaSpecs.Master.replicas: 2}
    xgboostjob: {spec.xgbReplicaSpecs.Master.replicas: 2}
steps:
  - submit: main
    expect: rejected
