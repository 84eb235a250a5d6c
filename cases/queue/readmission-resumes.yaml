title: An eviction costs no retry, so a job that may not be retried runs again once readmitted
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md#stoppolicy
with: kueue
job:
  roles:
    leader: {}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - queue: {fits: 1, evicts: true}
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
    within: 30s
  - eventually:
      object: Workload
      where: object.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'False')
    within: 30s
  - queue: {fits: 1}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 30s
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
    within: 30s
