title: A job that names the operator itself as its manager is run
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L239
job:
  policy: {managedBy: self}
  roles:
    leader: {}
steps:
  - eventually: {pod: leader, phase: Running}
