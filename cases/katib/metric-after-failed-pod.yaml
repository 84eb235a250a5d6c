title: A Trial whose first pod failed succeeds with the metric of the next
level: advisory  # as is restart/on-failure-replaces-failed-pod, on which it rests
basis: https://github.com/kubeflow/katib/issues/849
with: katib
job:
  policy: {cleanPodPolicy: None}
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
