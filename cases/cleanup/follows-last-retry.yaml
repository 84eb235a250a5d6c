title: When a job has used up its restarts, the pods that still run are stopped
level: extended
basis: https://github.com/volcano-sh/volcano/pull/1719
reproduces: [https://github.com/volcano-sh/volcano/issues/1718]
dialects: [volcano-job]
job:
  roles:
    leader: {}
    worker: {}
  fields:
    volcano-job:
      spec.maxRetry: 1
      spec.policies: [{event: PodFailed, action: RestartJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - eventually: {pod: worker, phase: Active, count: 0}
