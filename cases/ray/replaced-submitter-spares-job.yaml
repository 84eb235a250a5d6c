title: Within the submitter's own backoff limit, deleting its pod does not disturb the job
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L191
dialects: [rayjob]
job:
  roles:
    leader: {}
    head: {}
  fields:
    rayjob: {spec.submitterConfig.backoffLimit: 1}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - delete: {pod: leader}
  - eventually: {job: Running, pod: leader, phase: Running, created: 2}
    within: 25s  # a batch Job waits 10s first
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, pod: head, created: 1}
