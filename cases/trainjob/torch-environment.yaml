title: Each node of a Torch job is told the node count, its rank and the address of node 0, and opens that port
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/3416-pet-env-init-containers/README.md#which-pet_-values-come-from-where
dialects: [trainjob]
exactJob: true
job:
  name: torch
  roles:
    worker:
      replicas: 3
      container: {ports: [{name: board, containerPort: 6006}]}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy: {numNodes: 2, torch: {}}
steps:
  - eventually:
      pod: worker
      env: {PET_NNODES: "3", PET_MASTER_ADDR: torch-node-0-0.torch}
      where: >-
        pod.spec.hostname + '.' + pod.spec.subdomain == 'torch-node-0-' + string(index) + '.torch'
        && pod.spec.containers[0].env.exists(e, e.name == 'PET_NODE_RANK'
        && e.?valueFrom.?fieldRef.?fieldPath.orValue('').contains('batch.kubernetes.io/job-completion-index'))
        && sets.equivalent(pod.spec.containers[0].ports.map(p, string(p.containerPort)), ['6006', env.PET_MASTER_PORT])
