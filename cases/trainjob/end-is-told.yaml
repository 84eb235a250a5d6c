title: A job ends with its JobSet, for the same reason and with the same message
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#state-transition
dialects: [trainjob]
exactJob: true
parameters:
  - {code: 0, ours: Complete, theirs: Completed}
  - {code: 1, ours: Failed, theirs: Failed}
job:
  roles:
    worker: {script: "${code}"}
steps:
  - eventually:
      object: JobSet
      where: >-
        object.?status.?conditions.orValue([]).exists(s, s.type == '${theirs}'
        && conditions.exists(c, c.type == '${ours}' && c.status == 'True' && c.reason == s.reason && c.message == s.message))
