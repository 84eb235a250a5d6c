title: Under Never, a failed init container fails the job
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L159
job:
  roles:
    leader: {restartPolicy: Never, init: 1}
steps:
  - given: {pod: leader, phase: Failed}
  - eventually: {job: Failed}
