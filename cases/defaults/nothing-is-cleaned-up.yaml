title: With no cleanPodPolicy, a job that has ended keeps every pod
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L196
needs: [keeps-pods-by-default, leader-decides]
job:
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - eventually: {counters: {leader: {active: 1}, worker: {active: 2}}}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {counters: {leader: {active: 0, succeeded: 1, failed: 0}, worker: {failed: 0}}}
  - always: {allOf: [{pod: leader, phase: Succeeded}, {pod: worker, phase: Running}]}
    for: 1s
