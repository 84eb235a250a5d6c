title: A failure within the backoff limit does not fail the job
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 2}
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Unfinished, pod: leader, attempts: 2}
    within: 20s
  - never: {job: Finished}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
