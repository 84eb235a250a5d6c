title: Restarts of one Job and of the whole JobSet add up towards maxRestarts
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L429
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 2}
  roles:
    leader: {}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
      spec.failurePolicy.rules: [{name: alone, action: RestartJob, targetReplicatedJobs: [worker]}]
parameters: [{last: leader}, {last: worker-0}]
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually: {pod: worker-1, phase: Running, created: 2}
    within: 20s
  - exit: {pod: leader, code: 1}
  - eventually: {pod: all, phase: Running, created: 7, cel: job.status.restarts == 1}
    within: 20s
  - exit: {pod: "${last}", code: 1}
  - eventually: {job: Failed, cel: "conditions.exists(c, c.reason == 'ReachedMaxRestarts')"}
