title: Under InPlaceRestart a pod that has failed and been replaced does not keep an attempt from being current
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/467-InPlaceRestart/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 5, backoffLimit: 2147483647}
  roles:
    worker: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "0"}}
  fields:
    jobset:
      spec.failurePolicy.restartStrategy: InPlaceRestart
      spec.replicatedJobs[name=worker].template.spec.podReplacementPolicy: Failed
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 1}
  - given: {pod: worker, phase: Running, created: 2}
  - patch: {object: Pod, merge: {metadata: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "1"}}}}
  - eventually: {cel: "has(job.status.currentInPlaceRestartAttempt) && job.status.currentInPlaceRestartAttempt == 1"}
