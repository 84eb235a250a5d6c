title: A job succeeds when its leader does, though workers still run
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/tensorflow/tfjob_controller.go
needs: [leader-decides]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
