title: A job fails at its deadline, with no other activity
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L208
reproduces: [https://github.com/kubeflow/trainer/issues/3358]
job:
  policy: {activeDeadlineSeconds: 8}
  roles:
    leader: {}
steps:
  - eventually: {job: Failed}
    within: 16s
    notBefore: 7s  # startTime is cut to whole seconds
