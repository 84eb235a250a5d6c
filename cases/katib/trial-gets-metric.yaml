title: With Katib's defaults for the kind, a Trial succeeds with the metric that its leader printed
level: extended
basis: https://github.com/kubeflow/katib/blob/v0.19.0/pkg/apis/controller/experiments/v1beta1/constants.go#L45
with: katib
job:
  roles:
    leader: {print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: leader, phase: Running}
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
