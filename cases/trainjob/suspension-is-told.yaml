title: The Suspended condition has the reason Suspended, and then Resumed
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - eventually: &suspended
      cel: conditions.exists(c, c.type == 'Suspended' && c.status == 'True' && c.reason == 'Suspended' && c.message != '')
  - resume: main
  - eventually:
      cel: >-
        conditions.exists(c, c.type == 'Suspended' && c.status == 'False' && c.reason == 'Resumed'
        && c.?observedGeneration.orValue(job.metadata.generation) == job.metadata.generation)
  - suspend: main
  - eventually: *suspended
