title: An elastic policy is refused beside a second nprocPerNode, or with no workers to scale
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/webhooks/pytorch/pytorchjob_webhook.go
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    pytorchjob: {spec.nprocPerNode: "2", spec.elasticPolicy.nProcPerNode: 4}
steps:
  - submit: main
    expect: rejected
  - submit:
      as: workerless
      job: {name: workerless, roles: {leader: {}}, fields: {pytorchjob: {spec.elasticPolicy: {minReplicas: 1, maxReplicas: 2}}}}
    expect: rejected
