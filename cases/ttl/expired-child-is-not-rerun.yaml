title: A finished TrainJob is not run again when its runtime's TTL removes the JobSet
level: extended
basis: https://github.com/kubeflow/trainer/issues/2981
reproduces: [https://github.com/kubeflow/trainer/issues/2981]
dialects: [trainjob]
job:
  roles:
    leader: {}
  fields:
    trainjob:
      runtime:spec.template.spec.ttlSecondsAfterFinished: 3
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - given: {anyOf: [{object: JobSet, count: 0}, {pod: leader, created: {min: 2}}]}
  - always: {job: Succeeded, pod: leader, created: 1}
    for: 4s
