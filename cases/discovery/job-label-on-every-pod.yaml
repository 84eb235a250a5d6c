title: Every pod carries the label with its job's name
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L34
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - always: {pod: all, selectedBy: job}
    for: 1s
