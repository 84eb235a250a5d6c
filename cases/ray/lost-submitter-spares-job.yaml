title: A driver that still runs is not given up at once because its last submitter was evicted
level: advisory
basis: https://github.com/ray-project/kuberay/pull/5100
reproduces:
  - https://github.com/ray-project/kuberay/pull/5100
dialects: [rayjob]
job:
  roles:
    leader: {}
    head:
      pod:
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - evict: {pod: leader}
  - given: {object: Job, where: "has(object.status.conditions) && object.status.conditions.exists(c, c.type == 'Failed')"}
  - always: {job: Running, object: RayCluster}
    for: 5s
