title: A Flux job is refused if it has no process on a node, or an init container with the name of Flux's own
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {flux: {numProcPerNode: 0}, processes: null, init: download, says: numProcPerNode}
  - {flux: {}, processes: 0, init: download, says: numProcPerNode}
  - {flux: {}, processes: 1, init: flux-installer, says: flux-installer}
job:
  roles:
    worker: {pod: {initContainers: [{name: "${init}"}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: ${flux}
      spec.trainer.numProcPerNode: ${processes}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
