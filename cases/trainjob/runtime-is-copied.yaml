title: A job keeps a copy of its runtime in a ConfigMap of its own, and makes one if it has none
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#design-details
dialects: [trainjob]
exactJob: true
job:
  name: train
  policy: {suspend: true}
  roles:
    worker: {labels: {edition: first}}
steps:
  - eventually: &copy
      object: ConfigMap
      count: 1
      where: >-
        object.metadata.name == 'train-runtime-snapshot' && object.data.runtime.contains('kind: TrainingRuntime')
        && object.data.runtime.contains('edition: first')
  - given: {job: Suspended}
  - delete: {object: ConfigMap}
  - touch: main
  - eventually: *copy
