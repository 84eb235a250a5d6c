title: The deadline also ends a job whose pod is stuck in an init container
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L208
job:
  policy: {activeDeadlineSeconds: 4}
  roles:
    leader: {init: wait}
steps:
  - given: {pod: leader, created: {min: 1}}
  - wait: 5s
  - touch: main
  - eventually: {job: Failed}
