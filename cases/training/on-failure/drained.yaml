title: Under OnFailure, training survives the drain of rank 0's node
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
workload: training
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - node: {pod: rank-0, do: drain}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
