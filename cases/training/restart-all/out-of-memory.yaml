title: With restarts of the whole job, training survives a rank that is killed for memory
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L476
workload: training
job:
  policy: {maxRestarts: 3}
  roles:
    rank: {replicas: 2, restartPolicy: Never}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: rank-1, do: oom}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
