title: Each field that an elastic policy leaves out gets its own default, and with no metrics there is no autoscaler
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_defaults.go
dialects: [pytorchjob]
exactJob: true
job:
  name: unbounded
  roles:
    worker:
      replicas: 2
      container:
        ports: [{name: pytorchjob-port, containerPort: 29400}]
  fields:
    pytorchjob: {spec.elasticPolicy: {standalone: false, maxRestarts: 5}}
steps:
  - submit:
      as: floor
      job:
        name: floor
        roles: {worker: {}}
        fields: {pytorchjob: {spec.elasticPolicy: {minReplicas: 3, rdzvPort: 29600}, spec.nprocPerNode: gpu}}
  - submit:
      as: ceiling
      job:
        name: ceiling
        roles: {worker: {}}
        fields:
          pytorchjob: {spec.elasticPolicy: {maxReplicas: 4, rdzvHost: store.invalid, rdzvConf: [{key: timeout, value: "9"}]}}
  - eventually:
      pod: all
      env:
        PET_RDZV_BACKEND: c10d
        PET_RDZV_ENDPOINT: unbounded-worker-0:29400
        PET_NPROC_PER_NODE: auto
        PET_MAX_RESTARTS: "5"
      where: "!('PET_STANDALONE' in env) && 'PET_NNODES' in env && env.PET_NNODES in ['2', '2:2']"
  - eventually:
      of: floor
      pod: all
      env: {PET_NNODES: "3:3", PET_RDZV_ENDPOINT: "floor-worker-0:29600", PET_NPROC_PER_NODE: gpu}
  - eventually:
      of: ceiling
      pod: all
      env: {PET_NNODES: "4:4", PET_RDZV_ENDPOINT: "store.invalid:23456", PET_RDZV_CONF: timeout=9}
  - always: {job: Unfinished, object: HorizontalPodAutoscaler, count: 0}
    for: 1s
