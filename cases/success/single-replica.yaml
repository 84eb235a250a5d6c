title: A job whose only replica exits with 0 succeeds
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
job:
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
