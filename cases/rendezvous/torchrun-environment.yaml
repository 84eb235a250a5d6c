title: torchrun's variables give the master's own port, each node's rank, and the processes of all nodes
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L92
dialects: [pytorchjob]
exactJob: true
job:
  name: torchrun
  roles:
    leader:
      env: {EPOCHS: "3"}
      container:
        ports: [{name: metrics, containerPort: 9090}, {name: pytorchjob-port, containerPort: 29500}]
    worker:
      replicas: 2
      pod:
        initContainers: [{name: download}]
        containers: [{name: helper}]
  fields:
    pytorchjob: {spec.nprocPerNode: "4"}
steps:
  - given: {pod: all}
  - eventually:
      pod: all
      env:
        MASTER_ADDR: torchrun-master-0
        MASTER_PORT: "29500"
        PET_MASTER_ADDR: torchrun-master-0
        PET_MASTER_PORT: "29500"
        PET_NNODES: "3"
        PET_NPROC_PER_NODE: "4"
        WORLD_SIZE: "12"
  - eventually:
      allOf:
        - {pod: leader, env: {PET_NODE_RANK: "0", EPOCHS: "3"}}
        - {pod: worker-0, env: {PET_NODE_RANK: "1"}}
        - {pod: worker-1, env: {PET_NODE_RANK: "2"}}
  - eventually: {pod: worker, where: "pod.spec.containers.all(c, c.env.exists(e, e.name == 'MASTER_ADDR'))"}
  # Workers wait for the master's name, after their own init containers. The master would wait for itself.
  - eventually:
      allOf:
        - {pod: worker, where: "size(pod.spec.initContainers) == 2 && pod.spec.initContainers[0].name == 'download'"}
        - {pod: leader, where: "!has(pod.spec.initContainers)"}
