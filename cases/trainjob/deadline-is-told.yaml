title: At its deadline a job loses its JobSet and fails with the reason DeadlineExceeded, also if it never got one
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/user-guides/trainjob-lifecycle.md#active-deadline-overview
dialects: [trainjob]
exactJob: true
parameters: [{jobsets: "1"}, {jobsets: "0"}]
job:
  policy: {activeDeadlineSeconds: 2}
  roles:
    worker: {}
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: room}, spec: {hard: {count/jobsets.jobset.x-k8s.io: "${jobsets}"}}}
  - submit: main
  - eventually: &ended
      object: JobSet
      count: 0
      cel: conditions.exists(c, c.type == 'Failed' && c.status == 'True' && c.reason == 'DeadlineExceeded' && c.message != '')
  - delete: {object: ResourceQuota}
  - touch: main
  - always: *ended
    for: 1s
