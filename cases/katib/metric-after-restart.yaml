title: A Trial whose training container restarts in place succeeds with its metric
level: extended
basis: https://github.com/kubeflow/katib/issues/896
with: katib
needs: restarts-in-place
job:
  roles:
    leader: {restartPolicy: OnFailure, print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: leader, phase: Running}
  # The collector has to find the training process before that ends.
  - given: {pod: leader, phase: Running}
    for: 6s
  - exit: {pod: leader, code: 1}
  # The collector fails with the process that it waits for, and so starts again too.
  - eventually:
      pod: leader
      where: pod.status.containerStatuses.all(c, c.restartCount > 0 && has(c.state.running))
    within: 60s
  # The collector has to find the training process before that ends.
  - given: {pod: leader, phase: Running}
    for: 6s
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually:
      object: Trial
      where: >-
        has(object.status) && has(object.status.observation)
        && object.status.observation.metrics.exists(m, m.latest == '0.97')
        && object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
    within: 60s
