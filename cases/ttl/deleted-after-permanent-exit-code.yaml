title: A job failed by a permanent exit code is deleted when its TTL expires
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
job:
  policy: {ttlSecondsAfterFinished: 3, cleanPodPolicy: None}
  roles:
    leader: {restartPolicy: ExitCode}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {was: Failed}
  - eventually: {job: Deleted}
    notBefore: 2s
