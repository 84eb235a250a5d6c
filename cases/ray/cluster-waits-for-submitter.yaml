title: The cluster stays after the driver has ended, while the submitter reads the last of the log
level: extended
basis: https://github.com/ray-project/kuberay/pull/1919
dialects: [rayjob]
job:
  roles:
    leader: {}
    head:
      pod:
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: head, container: driver, code: 0}
  - given: {cel: "job.status.jobStatus == 'SUCCEEDED'"}
  - always: {object: RayCluster}
    for: 3s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, object: RayCluster, count: 0}
