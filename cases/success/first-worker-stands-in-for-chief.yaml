title: A TFJob with no chief succeeds when worker 0 does
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/tensorflow/tfjob_controller.go
needs: [first-worker-decides, workers-alone]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-0, code: 0}
  - eventually: {job: Succeeded}
