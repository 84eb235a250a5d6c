title: cleanPodPolicy Running removes the workers that run or wait and keeps those that ended, and All removes each
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L108
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: some
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {replicas: 4, init: wait}
steps:
  - submit: {as: every, job: {name: every, policy: {cleanPodPolicy: All}, roles: {leader: {}, worker: {replicas: 3}}}}
  - given: {pod: worker, phase: Pending, allOf: [{pod: leader, phase: Running}, {of: every, pod: all, phase: Running}]}
  - exit: {pod: worker-0, container: conformance-init, code: 1}
  - exit: {pod: worker-1, container: conformance-init, code: 0}
  - exit: {pod: worker-3, container: conformance-init, code: 0}
  - exit: {pod: worker-1, code: 0}
  - exit: {pod: leader, code: 0}
  - exit: {of: every, pod: worker-1, code: 0}
  - exit: {of: every, pod: worker-2, code: 1}
  - exit: {of: every, pod: leader, code: 1}
  - eventually:
      job: Succeeded
      counters: {worker: {active: 0}}
      allOf: [{pod: worker-2, phase: Gone}, {pod: worker-3, phase: Gone}]
  - eventually: {of: every, job: Failed, pod: worker, phase: Gone, counters: {worker: {active: 0}}}
  - always: {allOf: [{pod: worker-0, phase: Failed}, {pod: worker-1, phase: Succeeded}, {pod: leader, phase: Succeeded}]}
    for: 1s
