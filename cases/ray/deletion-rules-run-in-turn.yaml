title: Deletion rules remove the workers first, and the head when its own time has passed
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L121
dialects: [rayjob]
job:
  roles:
    leader: {}
    head: {}
    worker: {}
  fields:
    rayjob:
      spec.shutdownAfterJobFinishes: false
      spec.deletionStrategy.deletionRules:
        - {policy: DeleteWorkers, condition: {jobStatus: SUCCEEDED}}
        - {policy: DeleteCluster, condition: {jobStatus: SUCCEEDED, ttlSeconds: 30}}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: leader, code: 0}
  - eventually:
      allOf: [{pod: worker, phase: Gone}, {pod: head, phase: Running}]
    within: 15s
  - eventually: {object: RayCluster, count: 0}
    within: 40s
  - always: {cel: "now >= timestamp(completionTime) + duration('29s')"}  # and not sooner
    for: 1s
