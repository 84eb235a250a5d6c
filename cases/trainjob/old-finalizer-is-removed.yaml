title: A runtime loses the finalizer by which earlier versions kept it while it was in use
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#non-goals
dialects: [trainjob]
exactJob: true
parameters: [{kind: TrainingRuntime}, {kind: ClusterTrainingRuntime}]
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - apply:
      apiVersion: trainer.kubeflow.org/v1alpha1
      kind: ${kind}
      metadata: {name: old, finalizers: [trainer.kubeflow.org/resource-in-use]}
      spec: {mlPolicy: {numNodes: 1}}
  - eventually: {object: "${kind}", name: old, where: "!has(object.metadata.finalizers)"}
