title: A job that succeeded in time is not failed when its deadline passes
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L208
job:
  policy: {activeDeadlineSeconds: 12}
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - wait: 12s
  - touch: main
  - never: {job: Failed}
    for: 2s
