title: When training fails for good, the Trial fails and does not wait or succeed
level: extended
basis: https://github.com/kubeflow/katib/blob/v0.19.0/pkg/apis/controller/experiments/v1beta1/experiment_types.go#L267
with: katib
parameters: [{policy: Never}, {policy: ExitCode}]
job:
  roles:
    leader: {restartPolicy: "${policy}", print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: leader, phase: Running}
  # The collector has to find the training process before that ends.
  - given: {pod: leader, phase: Running}
    for: 6s
  - exit: {pod: leader, code: 1}
  - eventually: {job: Failed}
    within: 30s
  # Katib works on one Trial at a time, and nothing shows how far behind it is. So its delay is no failure.
  - given:
      object: Trial
      where: has(object.status) && object.status.conditions.exists(c, !(c.type in ['Created', 'Running']))
    within: 3m
  - eventually:
      object: Trial
      where: >-
        object.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
        && !object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
