title: A job neither runs from nor overwrites a ConfigMap that only has the name of its runtime's copy
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#design-details
dialects: [trainjob]
exactJob: true
job:
  name: train
  roles:
    worker: {}
steps:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: train-runtime-snapshot}
      data:
        runtime: |
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainingRuntime
          metadata: {name: train}
          spec:
            template:
              metadata: {labels: {edition: foreign}}
              spec:
                replicatedJobs:
                  - {name: node, template: {spec: {suspend: true, template: {spec: {containers: [{name: node, image: example.invalid/other:1}]}}}}}
  - submit: main
  - always:
      object: ConfigMap
      name: train-runtime-snapshot
      where: object.data.runtime.contains('foreign') && !children.exists(c, c.metadata.?labels.?edition.hasValue())
    for: 2s
