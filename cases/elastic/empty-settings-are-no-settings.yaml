title: An elastic job whose list of rendezvous settings is empty is refused, or gets its pods
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L111
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    pytorchjob:
      spec.elasticPolicy: {rdzvBackend: c10d, minReplicas: 2, maxReplicas: 2, rdzvConf: []}
steps:
  - eventually: {anyOf: [{job: Rejected}, {pod: worker, created: 2}]}
