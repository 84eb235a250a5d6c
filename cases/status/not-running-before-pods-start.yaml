title: A job whose leader is still in an init container does not say Running
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L140
needs: [running-means-started]
job:
  roles:
    leader: {init: wait}
steps:
  - given: {pod: leader, phase: Pending}
  - never: {job: Running}
    for: 3s
