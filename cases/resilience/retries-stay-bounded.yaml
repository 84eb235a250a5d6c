title: Restarts from before the operator was killed still count towards the backoff limit
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L212
job:
  policy: {backoffLimit: 2}
  roles:
    leader: {restartPolicy: OnFailure, script: [1, wait]}
steps:
  - given: {pod: leader, attempts: 2}
  - operator: kill
  - exit: {pod: leader, code: 1}
  - operator: start
  - given: {pod: leader, attempts: 3}
  - eventually: {job: Failed}
