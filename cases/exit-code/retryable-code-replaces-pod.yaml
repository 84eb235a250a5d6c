title: Under ExitCode, a retryable exit code gets a new pod, and the job can still succeed
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L188
parameters: [{code: 137}, {code: 143}]
job:
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: "${code}"}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 16s  # a batch Job waits 10s first
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
