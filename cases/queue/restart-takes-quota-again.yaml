title: When a restart runs finished pods again, they use quota again
level: extended
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md#dynamic-reclaim
reproduces:
  - https://github.com/kubernetes-sigs/kueue/issues/14609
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
  - eventually:
      object: ClusterQueue
      where: object.status.flavorsUsage.exists(f, f.resources.exists(r, r.name == 'pods' && r.total == '2'))
    within: 30s
