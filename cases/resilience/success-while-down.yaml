title: A pod that succeeds while the operator is down ends the job, and is counted once
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L81
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - operator: kill
  - exit: {pod: leader, code: 0}
  - operator: start
  - eventually: {job: Succeeded, counters: {leader: {succeeded: 1}}}
  - always: {pod: leader, created: 1, counters: {leader: {succeeded: 1}}}
    for: 2s
