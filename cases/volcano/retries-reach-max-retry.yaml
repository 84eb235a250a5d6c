title: A job with a maxRetry of 1 is retried once
level: advisory
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/staging/src/volcano.sh/apis/pkg/apis/batch/v1alpha1/job.go#L95
reproduces: [https://github.com/volcano-sh/volcano/issues/2012]
dialects: [volcano-job]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    volcano-job:
      spec.maxRetry: 1
      spec.policies: [{event: PodFailed, action: RestartJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Running, pod: worker-1, phase: Running, created: 2}
    within: 20s
