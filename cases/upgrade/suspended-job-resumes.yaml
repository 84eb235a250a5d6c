title: A job that was suspended before an upgrade stays so, and can be resumed after it
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - given: {job: Suspended}
  - operator: upgrade
  - always: {job: Suspended, pod: all, created: 0}
    for: 3s
  - resume: main
  - eventually: {pod: all, phase: Running, not: {job: Suspended}}
