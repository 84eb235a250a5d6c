title: Under Always, a worker that exits with 0 runs again
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L109
job:
  roles:
    leader: {}
    worker: {restartPolicy: Always}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 0}
  - eventually: {job: Unfinished, pod: worker, phase: Running, attempts: 2}
    within: 20s
