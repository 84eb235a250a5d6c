title: Within its backoff limit, a job that loses its head runs again on a new cluster
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L213
dialects: [rayjob]
job:
  policy: {backoffLimit: 1}
  roles:
    leader: {}
    head: {}
    worker: {}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - delete: {pod: head}
  - eventually:
      job: Running
      allOf:
        - {pod: leader, phase: Running, created: 2}
        - {pod: worker, phase: Running, created: 2}
        - {object: RayCluster, count: 1}
    within: 30s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
