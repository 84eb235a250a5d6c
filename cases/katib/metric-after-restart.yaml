title: A Trial whose training container restarts in place succeeds with its metric
level: extended
basis: https://github.com/kubeflow/katib/issues/896
with: katib
needs: restarts-in-place
job:
  policy: {cleanPodPolicy: None}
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
  - eventually: {job: Succeeded}
    within: 60s
  # The collector exits with 0 once it has stored the metric. Without one, the Trial waits for ever.
  - eventually:
      pod: leader
      phase: Succeeded
      count: {min: 1}
      where: pod.spec.containers.exists(c, c.name == 'metrics-logger-and-collector')
  # Katib works on one Trial at a time, and nothing shows how far behind it is. So its delay is no failure.
  - given:
      object: Trial
      where: has(object.status) && object.status.conditions.exists(c, !(c.type in ['Created', 'Running']))
    within: 3m
  - eventually:
      object: Trial
      where: >-
        has(object.status.observation)
        && object.status.observation.metrics.exists(m, m.latest == '0.97')
        && object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
