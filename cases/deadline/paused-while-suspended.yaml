title: Time spent suspended does not count towards the deadline
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  policy: {activeDeadlineSeconds: 8, suspend: true}
  roles:
    leader: {}
steps:
  - given: {job: Suspended}
  - never: {job: Failed}
    for: 9s
  - resume: main
  - never: {job: Failed}
    for: 3s
