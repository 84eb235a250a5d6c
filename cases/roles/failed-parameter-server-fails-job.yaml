title: Under Never, a failed parameter server fails the job
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go
dialects: [tfjob]
job:
  roles:
    leader: {}
    PS: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: PS-1, code: 1}
  - eventually: {job: Failed}
