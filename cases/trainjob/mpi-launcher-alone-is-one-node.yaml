title: An MPI job of one node, whose launcher runs as a node, has no other pod
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
reproduces: [https://github.com/kubeflow/trainer/issues/3954]
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {replicas: 0}
    launcher: {}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi.runLauncherAsNode: true
      spec.trainer.numNodes: 1
steps:
  - eventually: {pod: launcher, phase: Running}
  - always: {pod: worker, created: 0, cel: "configMaps.all(c, !c.data[?'hostfile'].orValue('').contains('-node-'))"}
    for: 1s
