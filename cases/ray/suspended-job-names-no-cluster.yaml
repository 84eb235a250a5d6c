title: A job that is created suspended never names a cluster in its status
level: advisory
basis: https://github.com/ray-project/kuberay/issues/5293
reproduces:
  - https://github.com/ray-project/kuberay/issues/5293
dialects: [rayjob]
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - never: {cel: has(job.status) && has(job.status.rayClusterName)}
    for: 5s
  - eventually: {job: Suspended}
