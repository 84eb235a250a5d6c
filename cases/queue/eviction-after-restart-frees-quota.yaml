title: A job that has restarted as a whole, after part of it had finished, gives its quota back when evicted
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md#stoppolicy
reproduces:
  - https://github.com/kubernetes-sigs/kueue/issues/14811
with: kueue
job:
  policy: {maxRestarts: 1}
  roles:
    leader: {}
    worker: {}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - exit: {pod: worker, code: 0}
  - given: {pod: worker, phase: Succeeded}
    for: 8s  # time for Kueue to take back its share
  - exit: {pod: leader, code: 1}
  - given: {pod: all, phase: Running, created: 4}
  - queue: {fits: 1, evicts: true}
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
    within: 30s
  - eventually:
      object: Workload
      where: object.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'False')
    within: 30s
