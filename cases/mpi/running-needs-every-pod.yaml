title: A job is Running only when its launcher and every worker run, and its counters tell the pods apart
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L317
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: counted
  roles:
    leader: {}
    worker: {replicas: 3, init: wait}
steps:
  - submit: {as: late, job: {name: late, roles: {leader: {init: wait}, worker: {}}}}
  - given: {pod: leader, phase: Running, allOf: [{pod: worker, phase: Pending}, {of: late, pod: leader, phase: Pending}]}
  - exit: {pod: worker-0, container: conformance-init, code: 0}
  - exit: {pod: worker-1, container: conformance-init, code: 0}
  - eventually: {counters: {leader: {active: 1}, worker: {active: 2}}}
  - eventually: {of: late, counters: {leader: {active: 0}, worker: {active: 1}}}
  - never: {anyOf: [{was: Running}, {of: late, was: Running}]}
    for: 1s
  - exit: {pod: worker-2, container: conformance-init, code: 0}
  - eventually: {job: Running}
  - exit: {pod: worker-0, code: 0}
  - eventually: {counters: {worker: {active: 2, succeeded: 1, failed: 0}}}
  # mpirun decides what a lost worker means; an elastic job goes on.
  - exit: {pod: worker-1, code: 1}
  - eventually: {counters: {leader: {active: 1, succeeded: 0, failed: 0}, worker: {active: 1, succeeded: 1, failed: 1}}}
  - never: {job: Finished}
    for: 1s
