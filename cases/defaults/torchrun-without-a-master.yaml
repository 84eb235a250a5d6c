title: A PyTorchJob of workers alone waits for no master, and by default runs a process for each device
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L94
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - eventually: {pod: all, env: {PET_NPROC_PER_NODE: auto, PET_NNODES: "2", PYTHONUNBUFFERED: "1"}}
  - eventually: {pod: all, where: "!has(pod.spec.initContainers) && !('PET_RDZV_ENDPOINT' in env)"}
