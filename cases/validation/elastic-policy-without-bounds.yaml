title: An elastic policy with no bounds and no workers is refused, or runs; it does not crash the operator
level: extended
basis: https://github.com/kubeflow/trainer/issues/2278
reproduces: [https://github.com/kubeflow/trainer/issues/2278]
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    leader: {script: 0}
  fields:
    pytorchjob:
      spec.elasticPolicy: {rdzvBackend: c10d}
steps:
  - eventually: {job: [Rejected, Finished]}
