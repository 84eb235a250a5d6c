title: A job that was created with no manager cannot be handed to one
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L238
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - patch: {policy: {managedBy: kueue.x-k8s.io/multikueue}}
    expect: rejected
