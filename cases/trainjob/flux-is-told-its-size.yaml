title: Flux is told every host, and runs as many tasks on each as the job says, or else the runtime, or else one
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {flux: {}, trainer: {numNodes: 1}, hosts: "0", cores: "0", flags: -N 1 -n 1}
  - {flux: {numProcPerNode: 4}, trainer: {numNodes: 3}, hosts: 0-2, cores: 0-3, flags: -N 3 -n 12}
  - {flux: {numProcPerNode: 4}, trainer: {numNodes: 2, numProcPerNode: 3}, hosts: 0-1, cores: 0-2, flags: -N 2 -n 6}
  - {flux: {}, trainer: {numNodes: 2, resourcesPerNode: {limits: {nvidia.com/gpu: 2}}}, hosts: 0-1, cores: 0 --gpu=0-1, flags: -N 2 -n 2 -g 2}
job:
  name: flux
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: ${flux}
      spec.trainer: ${trainer}
steps:
  - eventually:
      object: ConfigMap
      where: >-
        'init.sh' in object.data && object.data['init.sh'].contains('flux-node-0-[${hosts}]')
        && object.data['entrypoint.sh'].contains('"flux-node-0-0"')
        && object.data['entrypoint.sh'].matches('--cores=${cores} +>') && object.data['entrypoint.sh'].matches('"${flags} *"')
        && children.exists(c, c.kind == 'Job' && c.spec.parallelism == job.spec.trainer.numNodes)
