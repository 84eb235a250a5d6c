title: All ranks meet through what the operator gave them, agree at every step, and end the job
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#completion-mode
workload: training
job:
  roles:
    rank: {replicas: 2, restartPolicy: Never}
steps:
  - eventually: {job: Succeeded, training: [finished, uninterrupted]}
    within: 60s
