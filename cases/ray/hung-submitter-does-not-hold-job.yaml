title: A job ends with its driver and frees its cluster, even if the submitter never exits
level: extended
basis: https://github.com/ray-project/kuberay/pull/3642
reproduces:
  - https://github.com/ray-project/kuberay/issues/2359
  - https://github.com/ray-project/kuberay/issues/3553
dialects: [rayjob]
parameters:
  - {code: 0, end: Succeeded}
  - {code: 1, end: Failed}
job:
  roles:
    leader: {}
    head:
      pod:
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: head, container: driver, code: "${code}"}
  - eventually: {job: "${end}", object: RayCluster, count: 0}
    within: 45s  # the preset gives the submitter 30s
