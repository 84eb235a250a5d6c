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
  - eventually: {anyOf: [{training: resumed}, {job: Failed}]}
    within: 90s
    measure: recovery
  - settle: main  # the ranks may be back before the operator has counted their restarts
  - eventually: {job: Unfinished, pod: rank, phase: Running, heldAt: 25}
    within: 30s
  - rank: {pod: rank-0, do: continue}
  - eventually: {job: Succeeded, training: finished}
    within: 30s
