title: Each condition of a job that is suspended, resumed and succeeds has its own reason, a message and its times
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L112
dialects: [tfjob, pytorchjob, mpijob-v1, xgboostjob, paddlejob, jaxjob]
job:
  roles:
    leader: {}
steps:
  - given: {job: Running, pod: all, phase: Running}
  - eventually:
      cel: >-
        ['Created', 'Running'].all(t, conditions.exists(c, c.type == t && c.status == 'True' && c.reason == job.kind + t))
  - suspend: main
  - eventually:
      not: {job: Running}
      cel: conditions.exists(c, c.type == 'Suspended' && c.status == 'True' && c.reason == job.kind + 'Suspended')
  - eventually: {pod: all, phase: Gone, allOf: [{object: Service, count: 0}]}
  - settle: main  # a quick resume has a case of its own
  - resume: main
  - eventually:
      job: Running
      cel: conditions.exists(c, c.type == 'Suspended' && c.status == 'False' && c.reason == job.kind + 'Resumed')
  - exit: {pod: leader, code: 0}
  - eventually:
      job: Succeeded
      cel: >-
        [conditions[size(conditions) - 1]].all(c, c.type == 'Succeeded' && c.reason == job.kind + 'Succeeded')
        && conditions.exists(c, c.type == 'Created' && c.status == 'True')
        && conditions.all(c, has(c.message) && c.message.contains(job.metadata.name) && has(c.lastUpdateTime))
