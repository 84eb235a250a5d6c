title: A job whose Workload is deactivated stops and stays stopped, and runs again when it is reactivated
level: core
basis: https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md#active
with: kueue
job:
  roles:
    worker: {replicas: 2}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - patch: {object: Workload, merge: {spec: {active: false}}}
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
    within: 30s
  - eventually:
      object: Workload
      where: object.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'False')
    within: 30s
  - always: {job: Unfinished, pod: all, phase: Active, count: 0}
    for: 2s
  - patch: {object: Workload, merge: {spec: {active: true}}}
  - eventually: {job: Unfinished, pod: all, phase: Running}
    within: 30s
