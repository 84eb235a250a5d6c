title: The TTL does not delete a job that is still running
level: core
basis: https://github.com/kubernetes/api/blob/v0.36.3/batch/v1/types.go
job:
  policy: {ttlSecondsAfterFinished: 1}
  roles:
    leader: {}
steps:
  - never: {job: Deleted}
    for: 4s
  - touch: main
  - never: {job: Deleted}
    for: 2s
