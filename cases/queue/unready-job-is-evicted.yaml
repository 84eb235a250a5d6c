title: Under waitForPodsReady, a job whose pods do not start in time is stopped and gives its quota back
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md#configuring-waitforpodsready
with: pods-ready-timeout
job:
  roles:
    leader: {init: wait}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: leader, phase: Pending}
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
    within: 70s  # the timeout is 60s
  - eventually:
      object: Workload
      where: object.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'False')
    within: 30s
