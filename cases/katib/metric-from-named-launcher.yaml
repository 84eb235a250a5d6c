title: A Trial that names the launcher's own labels succeeds with its metric
level: extended
basis: https://github.com/kubeflow/katib/blob/v0.19.0/pkg/apis/controller/experiments/v1beta1/experiment_types.go#L255
with: katib
dialects: [mpijob-v1, mpijob-v2beta1]
job:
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
  - given: {job: Succeeded}
  - eventually:
      object: Trial
      where: >-
        has(object.status) && has(object.status.observation)
        && object.status.observation.metrics.exists(m, m.latest == '0.97')
        && object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
    within: 60s
