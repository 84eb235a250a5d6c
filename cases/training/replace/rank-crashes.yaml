title: Where failed pods are replaced one by one, training survives a rank's crash
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
dialects: [job, jobset, trainjob, trainjob-torch, mpijob-v2beta1]
workload: training
job:
  policy: {backoffLimit: 6}
  roles:
    rank: {replicas: 2, restartPolicy: Never}
steps:
  - given: {heldAt: 15}
    within: 60s
  - rank: {pod: rank-1, do: crash}
  - eventually: {training: resumed}
    within: 90s
    measure: recovery
  - eventually: {job: Succeeded, training: finished}
    within: 30s
