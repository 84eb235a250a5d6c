title: A leader that fails under Never fails the job, though a worker is being retried just then
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L159
job:
  roles:
    leader: {restartPolicy: Never}
    worker: {restartPolicy: ExitCode}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill  # so that it sees both failures together, as when one brings the other down
  - exit: {pod: worker-0, code: 137}
  - exit: {pod: leader, code: 1}
  - operator: start
  - eventually: {job: Failed}
