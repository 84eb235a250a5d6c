title: In HTTPMode, a job whose head does not come back fails
level: core
basis: https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayjob_types.go#L343
reproduces:
  - https://github.com/ray-project/kuberay/pull/4916
dialects: [rayjob]
job:
  roles:
    head: {}
  fields:
    rayjob: {spec.submissionMode: HTTPMode}
steps:
  - given: {job: Running, cel: "has(job.status.jobStatus) && job.status.jobStatus == 'RUNNING'"}
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: no-pods}
      spec: {hard: {pods: "0"}}
  - wait: 1s  # admission reads quotas from a cache
  - delete: {pod: head}
  - eventually: {job: Failed}
    within: 75s  # the preset gives the head 60s
