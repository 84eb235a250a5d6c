title: A negative number of replicas is refused, or fails the job
level: advisory
basis: https://github.com/kubeflow/trainer/pull/3809
reproduces: [https://github.com/kubeflow/trainer/pull/3809]
job:
  roles:
    worker: {replicas: -3}
steps:
  - eventually: {job: [Rejected, Failed]}
    within: 6s
