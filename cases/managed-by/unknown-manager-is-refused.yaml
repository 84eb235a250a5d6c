title: A manager other than the operator or MultiKueue is refused
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L232
needs: [known-managers-only]
job:
  policy: {managedBy: example.org/somebody}
  roles:
    leader: {}
steps:
  - submit: main
    expect: rejected
