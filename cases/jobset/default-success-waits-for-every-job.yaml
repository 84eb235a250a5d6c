title: By default a JobSet succeeds only when every Job of every replicated Job has
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {script: 0}
    worker: {}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  - given: {pod: worker, phase: Running, allOf: [{pod: leader, phase: Succeeded}]}
  - exit: {pod: worker-1, code: 0}
  - given: {object: Job, count: 2, where: has(object.status.completionTime)}
  - never: {job: Finished}
    for: 2s
  - exit: {pod: worker-0, code: 0}
  - eventually: {job: Succeeded}
