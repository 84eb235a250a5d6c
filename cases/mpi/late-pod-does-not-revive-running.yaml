title: A job that has succeeded is not Running, though the operator hears late that the launcher's pod has ended
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L317
dialects: [mpijob-v2beta1]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {job: Running, pod: all, phase: Running}
  - settle: main  # so that only what follows is held back
  - fault: {delayWatch: 5s, resource: pods}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - never: {job: Running}
    for: 1s
