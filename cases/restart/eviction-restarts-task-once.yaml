title: A policy that restarts a task on eviction does so once, and not again for the pods that it removes itself
level: extended
basis: https://github.com/volcano-sh/volcano/pull/4815
reproduces: [https://github.com/volcano-sh/volcano/issues/4814]
dialects: [volcano-job]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    volcano-job:
      spec.tasks[name=worker].policies: [{event: PodEvicted, action: RestartTask}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - delete: {pod: worker-0}
  - eventually: {job: Running, pod: all, phase: Running, created: {min: 3, max: 5}}
    within: 15s
  - always:
      job: Unfinished
      pod: all
      created: {max: 5}
      cel: has(job.status.retryCount) && job.status.retryCount == 1
    for: 4s
    pinnedAs: >-
      always: the job is Unfinished and the job has created at most 5 pod(s) and `job.status.retryCount == 1` holds
