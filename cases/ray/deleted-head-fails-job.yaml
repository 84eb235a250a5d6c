title: A job whose head is deleted fails and frees its cluster, even if the submitter exits with 0
level: extended
basis: https://github.com/ray-project/kuberay/pull/4080
reproduces:
  - https://github.com/ray-project/kuberay/issues/3860
  - https://github.com/ray-project/kuberay/issues/2161
  - https://github.com/ray-project/kuberay/issues/4217
dialects: [rayjob]
job:
  roles:
    leader: {}
    head:
      pod:
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - delete: {pod: head}
  - exit: {pod: leader, code: 0}  # as `ray job logs --follow` can when its stream closes
  - eventually: {job: Failed, object: RayCluster, count: 0}
    within: 40s  # KubeRay allows a finished submitter's job 30s
