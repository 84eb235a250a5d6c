title: A pod that a scale-down removes sets off no policy for failed or evicted pods
level: extended
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/docs/design/job-scale-up-down.md
reproduces: [https://github.com/volcano-sh/volcano/issues/4072]
dialects: [volcano-job]
exactJob: true
parameters: [{event: PodFailed}, {event: PodEvicted}]
job:
  roles:
    worker: {replicas: 2}
  fields:
    volcano-job:
      spec.policies: [{event: "${event}", action: TerminateJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - scale: {role: worker, replicas: 1}
  - given: {pod: worker-1, phase: Gone}
  - always: {job: Unfinished, pod: worker-0, phase: Running, created: 1}
    for: 3s
