title: One request may change a job's patches and resume it, or suspend it before any of its Jobs is active
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/runtime/framework/plugins/jobset/jobset.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  # The quota keeps the Job from becoming active.
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: no-pods}, spec: {hard: {pods: "0"}}}
  - submit: main
  - given: {job: Suspended, object: JobSet}
  - patch: {policy: {suspend: false}, roles: {worker: {labels: {round: first}}}}
  - eventually:
      object: JobSet
      where: "!object.spec.suspend && object.spec.replicatedJobs[0].template.spec.template.?metadata.?labels.?round.orValue('') == 'first'"
  - patch: {policy: {suspend: true}, roles: {worker: {labels: {round: second}}}}
  - eventually:
      object: JobSet
      where: object.spec.suspend && object.spec.replicatedJobs[0].template.spec.template.metadata.labels.round == 'second'
