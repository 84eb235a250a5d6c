title: Under WaitForWorkersReady the launcher is made only when every worker is ready, and by default at once
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L194
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: patient
  roles:
    leader: {}
    worker: {replicas: 2, init: wait}
  fields: &waits
    mpijob-v2beta1: {spec.launcherCreationPolicy: WaitForWorkersReady}
steps:
  - submit:
      as: unready
      job:
        name: unready
        roles: {leader: {}, worker: {pod: {readinessGates: [{conditionType: training-conformance/never}]}}}
        fields: *waits
  - submit: {as: eager, job: {name: eager, roles: {leader: {}, worker: {init: wait}}}}
  - eventually: {of: eager, pod: leader}
  - given: {pod: worker, phase: Pending, allOf: [{of: unready, pod: worker, phase: Running}]}
  - exit: {pod: worker-0, container: conformance-init, code: 0}
  - always: {pod: leader, created: 0, allOf: [{of: unready, pod: leader, created: 0}]}
    for: 2s
  - exit: {pod: worker-1, container: conformance-init, code: 0}
  - eventually: {job: Running, pod: leader, phase: Running}
