title: A job says Restarting while it replaces a failed pod, and Running again afterwards
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L146
job:
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {job: Running}
  - exit: {pod: leader, code: 137}
  - eventually: {was: Restarting}
  - eventually: {job: Running, not: {job: Restarting}}
