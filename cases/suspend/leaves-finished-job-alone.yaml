title: Suspending and resuming a finished job does not run it again
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
job:
  roles:
    leader: {script: 0}
steps:
  - given: {job: Succeeded}
  - suspend: main
  - always: {job: Succeeded}
    for: 2s
  - resume: main
  - always: {job: Succeeded, pod: leader, created: 1}
    for: 3s
