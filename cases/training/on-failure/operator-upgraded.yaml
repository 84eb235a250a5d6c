title: An upgrade of the operator does not interrupt training
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
workload: training
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {heldAt: 15}
    within: 60s
  - operator: upgrade
  - settle: main
  - always: {job: Unfinished, pod: rank, phase: Running, created: 2, training: uninterrupted}
    for: 2s
  - rank: {pod: rank-0, do: continue}
  - eventually: {job: Succeeded, training: [finished, uninterrupted]}
    within: 30s
