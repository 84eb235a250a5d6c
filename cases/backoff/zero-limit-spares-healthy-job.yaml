title: A backoff limit of 0 does not fail a job in which nothing has failed
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 0}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - eventually: {job: Unfinished, pod: leader, phase: Running}
  - never: {job: Finished}
    for: 3s
