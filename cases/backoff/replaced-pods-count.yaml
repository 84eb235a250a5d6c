title: Pods replaced after a retryable exit code count towards the backoff limit
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
reproduces:
  - https://github.com/kubeflow/trainer/issues/2045
  - https://github.com/kubeflow/common/issues/167
job:
  policy: {backoffLimit: 1}
  roles:
    leader: {restartPolicy: ExitCode, script: 137}
steps:
  - given: {pod: leader, created: {min: 1}}
  - eventually: {job: Failed, pod: leader, created: {max: 3}}
    within: 20s  # a batch Job waits 10s between pods
