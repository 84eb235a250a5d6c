title: TorchTune is told node 0's address by an argument and not by variables, and only if it has several processes
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/ml-policy.md#torch
dialects: [trainjob]
exactJob: true
parameters:
  - {trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}, third: full_finetune_single_device}
  - {trainer: {numProcPerNode: 1}, third: full_finetune_single_device}
  - {trainer: {}, third: "--rdzv_endpoint=tune-node-0-0.tune:29500"}
  - {trainer: {numProcPerNode: 2}, third: "--rdzv_endpoint=tune-node-0-0.tune:29500"}
  - {trainer: {numNodes: 2, numProcPerNode: 1}, third: "--rdzv_endpoint=tune-node-0-0.tune:29500"}
job:
  name: tune
  roles:
    worker:
      replicas: 2
      container: {resources: {limits: {nvidia.com/gpu: 2}}}
      pod: {initContainers: [{name: preflight}], schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:metadata.name: torchtune-llama3.3-70b
      runtime:spec.mlPolicy.torch.envInjection.targets: [{jobName: node, containerNames: [preflight]}]
      spec.runtimeRef.name: torchtune-llama3.3-70b
      spec.trainer.numNodes: 1
      spec.trainer.command: [tune, run]
      spec.trainer: ${trainer}
steps:
  - eventually:
      pod: worker-0
      where: >-
        pod.spec.containers[0].command[2] == '${third}' && 'PET_NNODES' in env && !('PET_MASTER_ADDR' in env)
        && pod.spec.initContainers[0].env.exists(e, e.name == 'PET_MASTER_ADDR')
