title: Under InPlaceRestart a JobSet fails when a pod's attempt exceeds maxRestarts, and not before
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/467-InPlaceRestart/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 2, backoffLimit: 2147483647}
  roles:
    worker: {}
  fields:
    jobset:
      spec.failurePolicy.restartStrategy: InPlaceRestart
      spec.replicatedJobs[name=worker].template.spec.podReplacementPolicy: Failed
steps:
  - given: {pod: all, phase: Running}
  - patch: {object: Pod, merge: {metadata: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "2"}}}}
  - never: {job: Finished}
    for: 2s
  - patch: {object: Pod, merge: {metadata: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "3"}}}}
  - eventually: {job: Failed, cel: "conditions.exists(c, c.reason == 'ReachedMaxRestarts')"}
