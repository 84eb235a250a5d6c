title: A job whose driver fails is Failed, though its submitter exits with 0
level: core
basis: https://github.com/ray-project/kuberay/pull/3216
dialects: [rayjob]
job:
  roles:
    leader: {}
    head:
      pod:
        containers: [{name: driver}]
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - exit: {pod: head, container: driver, code: 1}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Failed, cel: "has(job.status.reason) && job.status.reason == 'AppFailed'"}
