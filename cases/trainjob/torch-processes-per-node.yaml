title: A Torch node runs as many processes as the job says, or else one for each GPU, or else one for each CPU that it asks for
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/user-guides/pytorch.md#pytorch-distributed-environment
dialects: [trainjob]
exactJob: true
# With GPUs, `auto` leaves the counting to torchrun. Without them it would count the whole machine's CPUs.
parameters:
  - {trainer: {}, runtime: {}, processes: "1"}
  - {trainer: {numProcPerNode: 5, resourcesPerNode: {limits: {nvidia.com/gpu: 2}}}, runtime: {}, processes: "5"}
  - {trainer: {numProcPerNode: 1, resourcesPerNode: {requests: {cpu: 4}}}, runtime: {}, processes: "1"}
  - {trainer: {resourcesPerNode: {requests: {cpu: 2}, limits: {cpu: 6}}}, runtime: {}, processes: "2"}
  - {trainer: {resourcesPerNode: {limits: {cpu: 3}}}, runtime: {}, processes: "3"}
  - {trainer: {resourcesPerNode: {requests: {cpu: 200m}}}, runtime: {}, processes: "1"}
  - {trainer: {resourcesPerNode: {requests: {cpu: 2500m}}}, runtime: {}, processes: "2|3"}
  - {trainer: {resourcesPerNode: {limits: {cpu: 2, nvidia.com/gpu: 0}}}, runtime: {}, processes: "2"}
  - {trainer: {resourcesPerNode: {requests: {cpu: 8}, limits: {amd.com/gpu: 4}}}, runtime: {}, processes: "auto|4"}
  - {trainer: {}, runtime: {requests: {cpu: 3}}, processes: "3"}
  - {trainer: {}, runtime: {limits: {cpu: 8, nvidia.com/gpu: 2}}, processes: "auto|2"}
  - {trainer: {resourcesPerNode: {requests: {cpu: 2}}}, runtime: {requests: {cpu: 7}}, processes: "2"}
job:
  roles:
    worker:
      container: {resources: "${runtime}"}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch: {}
      spec.trainer: ${trainer}
steps:
  - eventually: {pod: worker, where: "env.?PET_NPROC_PER_NODE.orValue('').matches('^(${processes})$')"}
