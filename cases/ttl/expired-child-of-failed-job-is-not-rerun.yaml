title: A failed TrainJob is not run again when its runtime's TTL removes the JobSet
level: extended
basis: https://github.com/kubeflow/trainer/issues/3779
reproduces:
  - https://github.com/kubeflow/trainer/issues/3779
  - https://github.com/kubeflow/trainer/issues/3737
dialects: [trainjob]
job:
  roles:
    leader: {}
  fields:
    trainjob:
      runtime:spec.template.spec.ttlSecondsAfterFinished: 3
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - given: {job: Failed}
  - given: {anyOf: [{object: JobSet, count: 0}, {pod: leader, created: {min: 2}}]}
  - always: {job: Failed, pod: leader, created: 1}
    for: 4s
