title: A finished job whose pod is gone is not run again when the operator restarts
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - operator: kill
  - delete: {pod: leader}
  - operator: start
  - always: {job: Succeeded, pod: leader, created: 1}
    for: 3s
