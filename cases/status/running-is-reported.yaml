title: A job whose pods all run says Running
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L140
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {job: Running}
