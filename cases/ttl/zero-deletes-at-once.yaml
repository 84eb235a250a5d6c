title: A TTL of 0 deletes the job as soon as it has finished
level: core
basis: https://github.com/kubernetes/api/blob/v0.36.3/batch/v1/types.go
job:
  policy: {ttlSecondsAfterFinished: 0, cleanPodPolicy: None}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Deleted}
