title: Resuming a job that was created suspended starts its pods and clears the condition
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - given: {job: Suspended}
  - resume: main
  - eventually: {pod: all, phase: Running, not: {job: Suspended}}
