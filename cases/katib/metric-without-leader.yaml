title: A Trial of workers alone succeeds with their metric
level: extended
basis: https://github.com/kubeflow/trainer/issues/1961
reproduces: https://github.com/kubeflow/trainer/issues/1961
with: katib
needs: workers-alone
job:
  roles:
    worker: {replicas: 2, print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: worker, phase: Running}
  # The collector has to find the training process before that ends.
  - given: {pod: worker, phase: Running}
    for: 6s
  - exit: {pod: worker, code: 0}
  - given: {job: Succeeded}
  - eventually:
      object: Trial
      where: >-
        has(object.status) && has(object.status.observation)
        && object.status.observation.metrics.exists(m, m.latest == '0.97')
        && object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
    within: 60s
