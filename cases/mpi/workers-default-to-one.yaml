title: A worker role with no replica count gets one pod
level: advisory
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L349
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    worker: {replicas: null}
steps:
  - eventually: {pod: worker, created: 1}
    within: 5s
