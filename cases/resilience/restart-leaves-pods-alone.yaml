title: Restarting the operator does not disturb a running job
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill
  - operator: start
  - always: {job: Unfinished, pod: worker, phase: Running, attempts: 2}
    for: 3s
