title: cleanPodPolicy Running leaves no Service behind when every pod has finished
level: advisory
basis: https://github.com/kubeflow/trainer/issues/1191
reproduces:
  - https://github.com/kubeflow/trainer/issues/1191
  - https://github.com/kubeflow/trainer/issues/1989
needs: [service-per-replica]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running, allOf: [{object: Service}]}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {object: Service, count: 0}
    within: 6s
