title: Under ExitCode, a permanent exit code fails a job that has already been restarted
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
job:
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 137}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 16s
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed, pod: leader, created: 2}
