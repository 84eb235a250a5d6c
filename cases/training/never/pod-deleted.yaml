title: With no retries, the deletion of a rank's pod fails the job promptly and frees its pods
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#handling-pod-and-container-failures
workload: training
job:
  policy: {cleanPodPolicy: Running}
  roles:
    rank: {replicas: 2, restartPolicy: Never}
steps:
  - given: {heldAt: 15}
    within: 60s
  - delete: {pod: rank-1}
  - eventually: {job: Failed}
    within: 30s
    measure: failure
  - eventually: {pod: all, phase: [Active, Terminating], count: 0}
    within: 20s
