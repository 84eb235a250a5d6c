title: With no clean-up policy set, a job whose quota has been freed has no pod left running
level: advisory
basis: https://github.com/kubeflow/trainer/issues/1982
reproduces:
  - https://github.com/kubeflow/trainer/issues/1982
with: kueue
needs: [leader-decides]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - queue: {fits: 1}
  - submit: main
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {object: Workload, where: "object.status.conditions.exists(c, c.type == 'Finished' && c.status == 'True')"}
  - eventually: {pod: all, phase: Active, count: 0}
    within: 30s
