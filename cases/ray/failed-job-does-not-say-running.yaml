title: A job that has failed at its deadline no longer gives its Ray job as RUNNING
level: advisory
basis: https://github.com/ray-project/kuberay/issues/2314
reproduces:
  - https://github.com/ray-project/kuberay/issues/2314
dialects: [rayjob]
job:
  policy: {activeDeadlineSeconds: 20}
  roles:
    leader: {}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - given: {job: Failed}
  - eventually: {cel: "!has(job.status.jobStatus) || job.status.jobStatus != 'RUNNING'"}
