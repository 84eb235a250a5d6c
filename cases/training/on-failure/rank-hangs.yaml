title: Under OnFailure, training survives a rank that hangs
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
instead: >-
  restart the whole job with maxRestarts, or use an elastic policy, as nothing else ends the rank that hangs
workload: torch
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: rank-1, do: hang}
  - eventually: {training: resumed}
    within: 60s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
