title: Deleting the pod of a finished job does not run it again
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - delete: {pod: leader}
  - always: {job: Succeeded, pod: leader, created: 1}
    for: 3s
