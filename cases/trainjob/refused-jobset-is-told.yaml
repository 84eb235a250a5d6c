title: A job whose JobSet is refused gets a Warning event with the reason, however long that is
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#state-transition
dialects: [trainjob]
exactJob: true
# JobSet's webhook names each missing target, and an event of over 1024 characters would be refused.
parameters:
  - {targets: [absent]}
  - {targets: [absent, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z]}
job:
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.template.spec.successPolicy: {operator: All, targetReplicatedJobs: "${targets}"}
steps:
  - eventually: {object: Event, where: "object.type == 'Warning' && object.involvedObject.kind == 'TrainJob' && object.message.contains('absent')"}
