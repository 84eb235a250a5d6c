title: Under InPlaceRestart maxRestarts also limits the restarts of a container
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L482
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 0, backoffLimit: 2147483647}
  roles:
    worker: {restartPolicy: OnFailure}
  fields:
    jobset:
      spec.failurePolicy.restartStrategy: InPlaceRestart
      spec.replicatedJobs[name=worker].template.spec.podReplacementPolicy: Failed
steps:
  - given: {job: Unfinished, pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - eventually: {job: Failed, cel: "conditions.exists(c, c.reason == 'ReachedMaxRestarts')"}
    within: 20s
