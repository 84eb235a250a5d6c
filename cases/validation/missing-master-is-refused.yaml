title: An XGBoostJob with no Master is refused
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/webhooks/xgboost/xgboostjob_webhook.go
dialects: [xgboostjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    xgboostjob: {spec.xgbReplicaSpecs.Master: null}
steps:
  - submit: main
    expect: rejected
