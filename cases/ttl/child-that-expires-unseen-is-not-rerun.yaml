title: A TrainJob that succeeds while Trainer is down is not run again, though its runtime has a TTL
level: extended
basis: https://github.com/kubeflow/trainer/issues/2981
dialects: [trainjob]
job:
  roles:
    leader: {}
  fields:
    trainjob:
      runtime:spec.template.spec.ttlSecondsAfterFinished: 0
steps:
  - given: {pod: leader, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 0}
  - given: {anyOf: [{object: JobSet, count: 0}, {object: JobSet, where: has(object.status.terminalState)}]}
  - wait: 2s  # in which JobSet's controller acts on the TTL
  - operator: start
  - eventually: {job: Succeeded, pod: leader, created: 1}
