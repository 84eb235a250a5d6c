title: A Trial of workers alone succeeds with their metric
level: extended
basis: https://github.com/kubeflow/trainer/issues/1961
reproduces: https://github.com/kubeflow/trainer/issues/1961
with: katib
needs: workers-alone
job:
  policy: {cleanPodPolicy: None}
  roles:
    worker: {replicas: 2, print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: worker, phase: Running}
  # The collector has to find the training process before that ends.
  - given: {pod: worker, phase: Running}
    for: 6s
  - exit: {pod: worker, code: 0}
  - eventually: {job: Succeeded}
    within: 60s
  # The collector exits with 0 once it has stored the metric. Without one, the Trial waits for ever.
  - eventually:
      pod: worker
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
