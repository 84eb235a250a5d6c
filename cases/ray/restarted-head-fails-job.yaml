title: A job that its restarted head has forgotten fails and frees its cluster
level: extended
basis: https://github.com/ray-project/kuberay/pull/4080
reproduces:
  - https://github.com/ray-project/kuberay/issues/3903
dialects: [rayjob]
job:
  roles:
    leader: {}
    head:
      pod:
        restartPolicy: Always
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: head, code: 137}
  - given: {pod: head, phase: Running, attempts: 2, created: 1}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Failed, object: RayCluster, count: 0}
    within: 40s  # KubeRay allows a finished submitter's job 30s
