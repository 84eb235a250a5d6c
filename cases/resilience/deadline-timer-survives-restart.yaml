title: A deadline that was running when the operator was killed still fires
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L208
job:
  policy: {activeDeadlineSeconds: 20}
  roles:
    leader: {}
steps:
  - given: {pod: leader, created: 1}
  - operator: kill
  - operator: start
  - given: {job: Unfinished}  # if it expired during the restart, no timer was tested
  - eventually: {job: Failed}
    within: 25s
