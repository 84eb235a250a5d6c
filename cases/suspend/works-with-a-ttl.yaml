title: A job with a TTL can be suspended
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
reproduces: [https://github.com/kubeflow/trainer/issues/2239]
job:
  policy: {ttlSecondsAfterFinished: 1}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - suspend: main
  - eventually: {job: Suspended}
  - never: {job: Deleted}
    for: 3s
