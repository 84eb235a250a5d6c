title: Every field of an elastic policy reaches torchrun, a limit of 0 restarts included
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L98
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    pytorchjob:
      spec.elasticPolicy:
        minReplicas: 1
        maxReplicas: 4
        rdzvBackend: etcd-v2
        rdzvHost: etcd.invalid
        rdzvPort: 2379
        rdzvId: run-7
        rdzvConf: [{key: timeout, value: "900"}, {key: protocol, value: https}]
        standalone: true
        nProcPerNode: 3
        maxRestarts: 0
steps:
  - given: {pod: all}
  - eventually:
      pod: all
      env:
        PET_NNODES: "1:4"
        PET_RDZV_BACKEND: etcd-v2
        PET_RDZV_ENDPOINT: etcd.invalid:2379
        PET_RDZV_ID: run-7
        PET_RDZV_CONF: timeout=900,protocol=https
        PET_NPROC_PER_NODE: "3"
        PET_MAX_RESTARTS: "0"
  - eventually: {pod: all, where: "'PET_STANDALONE' in env"}
