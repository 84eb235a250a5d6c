title: No finalizer holds a runtime that is in use, and a job still ends after its runtime was deleted
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#goals
dialects: [trainjob]
exactJob: true
job:
  name: train
  roles:
    worker: {}
steps:
  - given: {pod: worker, phase: Running}
  - always: {object: TrainingRuntime, name: train, where: "!has(object.metadata.finalizers)"}
    for: 1s
  - delete: {object: TrainingRuntime, name: train}
  - exit: {pod: worker, code: 0}
  - eventually: {job: Succeeded}
