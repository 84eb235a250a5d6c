title: A job that is created suspended says so, and gets no pods
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - eventually: {job: Suspended}
  - always: {pod: all, created: 0}
    for: 3s
