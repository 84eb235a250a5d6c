title: A running job has a start time
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L58
reproduces: [https://github.com/kubeflow/trainer/issues/1641]
job:
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - eventually: {has: startTime}
