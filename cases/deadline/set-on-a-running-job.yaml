title: A deadline that is added to a running job is honoured, or the change is refused
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L208
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - wait: 2s  # so that the deadline has passed, and needs no timer
  - patch: {policy: {activeDeadlineSeconds: 1}}
  - eventually:
      anyOf: [{job: Failed}, {patch: rejected}]
