title: With restarts of the whole job, training survives the loss of rank 0's node
level: advisory
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L476
instead: >-
  delete a lost node, or give it the taint node.kubernetes.io/out-of-service, as a Job fails only once all of its pods
  have ended
workload: training
job:
  policy: {maxRestarts: 3}
  roles:
    rank: {replicas: 2, restartPolicy: Never}
steps:
  - given: {heldAt: 15}
    within: 60s
  - node: {pod: rank-0, do: lose}
  - eventually: {training: resumed}
    within: 60s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
