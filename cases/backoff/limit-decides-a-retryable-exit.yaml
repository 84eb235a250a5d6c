title: A retryable exit code is retried under a backoff limit of 1, and not under a limit of 0
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L210
needs: [retries-from-128]
job:
  policy: {backoffLimit: 1}
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - submit: {as: strict, job: {name: strict, policy: {backoffLimit: 0}, roles: {leader: {restartPolicy: ExitCode}}}}
  - given: &started {job: Running, pod: leader, phase: Running, allOf: [{of: strict, job: Running, pod: leader, phase: Running}]}
  - given: *started
    for: 2s  # a status write that conflicts with the last is resilience/refused-status-does-not-undo-failure
  - exit: {pod: leader, code: 137}
  - exit: {of: strict, pod: leader, code: 137}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
  - eventually: {of: strict, job: Failed, pod: leader, created: 1}
