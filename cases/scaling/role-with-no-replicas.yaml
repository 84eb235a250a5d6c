title: A role with 0 replicas gets no pod, or the job is refused
level: extended
basis: https://github.com/kubeflow/trainer/issues/1709
reproduces: [https://github.com/kubeflow/trainer/issues/1709]
job:
  roles:
    leader: {}
    worker: {replicas: 0}
steps:
  - always: {anyOf: [{job: Rejected}, {pod: worker, created: 0}]}
    for: 5s
