title: A resumed job that ends before the operator has seen it run keeps the time at which it stopped running
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L124
dialects: [xgboostjob, paddlejob, jaxjob]
job:
  roles:
    leader:
      pod:
        initContainers: [{name: download}]  # holds each pod back until the case lets it run
steps:
  - exit: {pod: leader, container: download, code: 0}
  - given: {job: Running, pod: all, phase: Running}
  - suspend: main
  - given: {job: Suspended, pod: all, phase: Gone}
  - settle: main
  - resume: main
  - given: {pod: leader, phase: Pending, not: {job: [Running, Suspended]}}
  - settle: main
  - operator: kill
  - exit: {pod: leader, container: download, code: 0}
  - exit: {pod: leader, code: 0}
  - wait: 1s  # times are in whole seconds
  - operator: start
  - given: {job: Succeeded}
  # The start time is that of the resumption.
  - eventually:
      cel: conditions.all(c, c.type != 'Running' || timestamp(c.lastTransitionTime) <= timestamp(startTime))
    within: 1s
