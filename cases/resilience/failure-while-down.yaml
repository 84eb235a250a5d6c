title: A pod that fails while the operator is down fails the job, and is not run again
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L159
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 1}
  - operator: start
  - eventually: {job: Failed, pod: leader, created: 1}
  - never: {pod: leader, attempts: {min: 2}}
    for: 2s
