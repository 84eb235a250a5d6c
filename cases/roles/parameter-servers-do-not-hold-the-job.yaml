title: A job succeeds with its chief, and its parameter servers are then stopped
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go
dialects: [tfjob]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    PS: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
  - eventually: {pod: PS, phase: Gone}
