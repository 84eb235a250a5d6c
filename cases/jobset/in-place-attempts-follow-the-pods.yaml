title: Under InPlaceRestart pods that lag are marked as outdated, and an attempt is current once every pod is at it
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/467-InPlaceRestart/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {maxRestarts: 5, backoffLimit: 2147483647}
  roles:
    leader: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "2"}}
    worker: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "0"}}
  fields:
    jobset:
      spec.failurePolicy.restartStrategy: InPlaceRestart
      spec.replicatedJobs[name=leader].template.spec.podReplacementPolicy: Failed
      spec.replicatedJobs[name=worker].template.spec.podReplacementPolicy: Failed
steps:
  - given: {pod: all, phase: Running}
  - eventually: {cel: "has(job.status.previousInPlaceRestartAttempt) && job.status.previousInPlaceRestartAttempt == 1"}
  - never: {cel: has(job.status.currentInPlaceRestartAttempt)}
    for: 1s
  - patch: {object: Pod, merge: {metadata: {annotations: {jobset.sigs.k8s.io/in-place-restart-attempt: "2"}}}}
  - eventually:
      cel: >-
        has(job.status.currentInPlaceRestartAttempt) && job.status.currentInPlaceRestartAttempt == 2
        && job.status.previousInPlaceRestartAttempt == 1 && job.status.restarts == 0
