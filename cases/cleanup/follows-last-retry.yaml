title: When a job has failed for good, the pods that still run are stopped
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
reproduces: [https://github.com/volcano-sh/volcano/issues/1718]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {}
  fields:
    volcano-job:
      spec.maxRetry: 1
      spec.policies: [{event: PodFailed, action: RestartJob}]
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - eventually: {pod: worker, phase: Active, count: 0}
