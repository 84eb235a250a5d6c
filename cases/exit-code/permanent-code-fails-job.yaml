title: Under ExitCode, a permanent exit code fails the job and does not leave it Restarting
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
reproduces:
  - https://github.com/kubeflow/trainer/issues/2044
  - https://github.com/kubeflow/trainer/pull/2071
job:
  # No backoffLimit: 0 would fail the job by another route.
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed, pod: leader, created: 1}
