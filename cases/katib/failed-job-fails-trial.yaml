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
  - eventually:
      job: Failed
      object: Trial
      where: >-
        has(object.status) && object.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
        && !object.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
    within: 60s
