title: Under OnFailure with a backoff limit of 2, training survives one crash
level: advisory
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#pod-backoff-failure-policy
instead: >-
  set backoffLimit above the number of pods times the faults to survive, or use maxRestarts, as every rank restarts
  and each restart is counted
workload: training
job:
  policy: {backoffLimit: 2}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: rank-1, do: crash}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
