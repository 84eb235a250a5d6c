title: Under OnFailure, training survives a rank's crash
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
workload: training
parameters: [{rank: 0}, {rank: 1}]
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: "rank-${rank}", do: crash}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
