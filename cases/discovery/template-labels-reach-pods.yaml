title: Labels in the pod template are on the pods
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L104
job:
  roles:
    leader: {labels: {team: vision}}
steps:
  - given: {pod: leader}
  - always: {pod: leader, labels: {team: vision}}
    for: 1s
