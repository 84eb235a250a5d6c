title: The manager of a job cannot be changed
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L239
job:
  policy: {managedBy: self}
  roles:
    leader: {}
steps:
  - patch: {policy: {managedBy: kueue.x-k8s.io/multikueue}}
    expect: rejected
