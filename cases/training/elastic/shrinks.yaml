title: An elastic job goes on with a worker less, and does every step once
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L98
dialects: [pytorchjob]
workload: torch
job:
  roles:
    worker:
      replicas: 2
      restartPolicy: OnFailure
      env: {TORCH_DISABLE_SHARE_RDZV_TCP_STORE: "1"}  # or torchrun never tells a newcomer where rank 0 is
  fields:
    pytorchjob:
      spec.elasticPolicy:
        minReplicas: 1
        maxReplicas: 2
        maxRestarts: 3
        rdzvConf: [{key: last_call_timeout, value: "10"}]  # how long a world that is not full waits; 30s by default
steps:
  - given: {heldAt: 15}
    within: 60s
  - scale: {replicas: 1}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
