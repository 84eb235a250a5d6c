title: The TTL removes a finished job's cluster, and keeps the job and the driver's log
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L278
dialects: [rayjob]
job:
  roles:
    leader: {print: final loss 0.01}
  fields:
    rayjob: {spec.ttlSecondsAfterFinished: 10}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {object: RayCluster, count: 0}
    within: 25s
  - always: {cel: "now >= timestamp(completionTime) + duration('9s')"}  # and not sooner
    for: 1s
  - always: {job: Succeeded, pod: leader, log: final loss 0.01}
    for: 2s
