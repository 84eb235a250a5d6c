title: Suspending a running job removes its pods, and does not end it
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - eventually: {job: Suspended, pod: all, phase: Gone}
  - always: {job: Unfinished, pod: all, count: 0}
    for: 2s
