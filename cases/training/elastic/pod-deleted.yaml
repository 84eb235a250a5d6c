title: An elastic job survives the deletion of a worker's pod
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L98
dialects: [pytorchjob]
workload: torch
parameters: [{rank: 0}, {rank: 1}]
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure}
  fields:
    pytorchjob:
      spec.elasticPolicy:
        minReplicas: 2
        maxReplicas: 2
        maxRestarts: 3
steps:
  - given: {heldAt: 15}
    within: 60s
  - delete: {pod: "rank-${rank}"}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
