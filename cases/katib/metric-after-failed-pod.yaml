title: A Trial whose first pod failed succeeds with the metric of the next
level: advisory  # as is restart/on-failure-replaces-failed-pod, on which it rests
basis: https://github.com/kubeflow/katib/issues/849
with: katib
job:
  roles:
    leader: {restartPolicy: OnFailure, print: accuracy=0.97}
steps:
  - submit: {through: katib}
  - given: {pod: leader, phase: Running}
  - evict: {pod: leader, by: deadline}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 40s  # a batch Job waits 10s first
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
