title: A job with an invalid name, role or policy is refused, or gets a warning and no pod
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/validation/validation.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: 1st-is-a-digit
  roles: &roles
    worker: {}
steps:
  - submit:
      as: two-launchers
      job: {name: two-launchers, roles: {leader: {replicas: 2}, worker: {}}}
  - submit:
      as: idle-launcher
      job: {name: idle-launcher, roles: {leader: {replicas: 0}, worker: {}}}
  - submit:
      as: zero-workers
      job: {name: zero-workers, roles: {worker: {replicas: 0}}}
  - submit:
      as: empty-worker
      job: {name: empty-worker, roles: {worker: {pod: {containers: []}}}}
  - submit:
      as: empty-launcher
      job: {name: empty-launcher, roles: {leader: {pod: {containers: []}}, worker: {}}}
  - submit:
      as: no-launcher
      job: {name: no-launcher, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiReplicaSpecs.Launcher: null}}}
  - submit:
      as: always
      job: {name: always, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiReplicaSpecs.Worker.restartPolicy: Always}}}
  - submit:
      as: exit-code
      job: {name: exit-code, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiReplicaSpecs.Launcher.restartPolicy: ExitCode}}}
  - submit:
      as: slots
      job: {name: slots, roles: *roles, fields: {mpijob-v2beta1: {spec.slotsPerWorker: -1}}}
  - submit:
      as: clean-up
      job: {name: clean-up, roles: *roles, fields: {mpijob-v2beta1: {spec.runPolicy.cleanPodPolicy: Some}}}
  - submit:
      as: ttl
      job: {name: ttl, roles: *roles, fields: {mpijob-v2beta1: {spec.runPolicy.ttlSecondsAfterFinished: -1}}}
  - submit:
      as: deadline
      job: {name: deadline, roles: *roles, fields: {mpijob-v2beta1: {spec.runPolicy.activeDeadlineSeconds: -1}}}
  - submit:
      as: retries
      job: {name: retries, roles: *roles, fields: {mpijob-v2beta1: {spec.runPolicy.backoffLimit: -1}}}
  - submit:
      as: implementation
      job: {name: implementation, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiImplementation: LAM}}}
  - eventually: &turned-down
      pod: all
      created: 0
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'ValidationError'"}
    within: 60s  # an operator sends its events late when it is busy
  - eventually: {<<: *turned-down, of: two-launchers}
    within: 60s
  - eventually: {<<: *turned-down, of: idle-launcher}
    within: 60s
  - eventually: {<<: *turned-down, of: zero-workers}
    within: 60s
  - eventually: {<<: *turned-down, of: empty-worker}
    within: 60s
  - eventually: {<<: *turned-down, of: empty-launcher}
    within: 60s
  - eventually: {<<: *turned-down, of: no-launcher}
    within: 60s
  - eventually: {<<: *turned-down, of: always}
    within: 60s
  - eventually: {<<: *turned-down, of: exit-code}
    within: 60s
  - eventually: {<<: *turned-down, of: slots}
    within: 60s
  - eventually: {<<: *turned-down, of: clean-up}
    within: 60s
  - eventually: {<<: *turned-down, of: ttl}
    within: 60s
  - eventually: {<<: *turned-down, of: deadline}
    within: 60s
  - eventually: {<<: *turned-down, of: retries}
    within: 60s
  - eventually: {<<: *turned-down, of: implementation}
    within: 60s
