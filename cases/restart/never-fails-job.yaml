title: Under Never, a failed leader fails the job and is not run again
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L159
job:
  roles:
    leader: {restartPolicy: Never}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed}
  - never: {pod: leader, attempts: {min: 2}}
    for: 3s
