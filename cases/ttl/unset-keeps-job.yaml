title: A finished job with no TTL stays
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L203
job:
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {was: Succeeded}
  - always: {job: Succeeded}
    for: 5s
