title: A job that is resumed after its runtime was changed runs as it did before
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2599-mutable-runtimes/README.md#goals
dialects: [trainjob]
exactJob: true
job:
  name: train
  roles:
    worker: {}
  fields:
    trainjob:
      spec.trainer.numNodes: null
      runtime:spec.template.metadata.labels: {edition: first}
steps:
  - given: {pod: worker, phase: Running}
  - suspend: main
  - given: {job: Suspended, pod: worker, phase: Gone}
  - patch: {object: TrainingRuntime, name: train, merge: {spec: {mlPolicy: {numNodes: 2}, template: {metadata: {labels: {edition: second}}}}}}
  - settle: main
  - resume: main
  - eventually:
      pod: worker
      phase: Running
      cel: children.exists(c, c.kind == 'JobSet' && c.metadata.labels.edition == 'first' && c.spec.replicatedJobs[0].template.spec.parallelism == 1)
