title: A task that completes while the controller is down completes the job, if its policy says so
level: extended
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/docs/user-guide/how_to_use_job_policy.md
dialects: [volcano-job]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
  fields:
    volcano-job:
      spec.tasks[name=leader].policies: [{event: TaskCompleted, action: CompleteJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 0}
  - operator: start
  - eventually: {job: Succeeded}
    within: 20s
