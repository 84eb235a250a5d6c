title: A Trial that names the launcher's own labels succeeds with its metric
level: extended
basis: https://github.com/kubeflow/katib/blob/v0.19.0/pkg/apis/controller/experiments/v1beta1/experiment_types.go#L255
with: katib
dialects: [mpijob-v1, mpijob-v2beta1]
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {print: accuracy=0.97}
    worker: {print: accuracy=0.11}
steps:
  - submit:
      through: katib
      wrapperFields: {spec.trialTemplate.primaryPodLabels: "${primaryLabels}"}
  - given: {pod: all, phase: Running}
  # The collector has to find the training process before that ends.
  - given: {pod: all, phase: Running}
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
