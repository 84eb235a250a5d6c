title: A suspended job can be resumed after its runtime was deleted
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#goals
reproduces: [https://github.com/kubeflow/trainer/issues/3923]
dialects: [trainjob]
exactJob: true
job:
  name: train
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - given: {job: Suspended, object: JobSet}
  - delete: {object: TrainingRuntime, name: train}
  - given: {object: TrainingRuntime, name: train, count: 0}
  - settle: main
  - resume: main
  - eventually: {pod: worker, phase: Running}
