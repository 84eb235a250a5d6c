title: A pod that fails while the controller is down restarts the job, if its policy says so
level: extended
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/docs/user-guide/how_to_use_job_policy.md
reproduces: [https://github.com/volcano-sh/volcano/issues/3967]
dialects: [volcano-job]
exactJob: true
job:
  roles:
    leader: {}
  fields:
    volcano-job:
      spec.policies: [{event: PodFailed, action: RestartJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 1}
  - operator: start
  - eventually: {job: Running, pod: leader, phase: Running, created: 2}
    within: 20s
