title: A job does not use or change an object that has the name of one of its own, and warns of it
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/controller/mpi_job_controller.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: one
  roles: &roles
    worker: {}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: one-config}}
  - apply: {apiVersion: v1, kind: Service, metadata: {name: two}, spec: {clusterIP: None, selector: {mine: "1"}}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: three-ssh}}
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: four-launcher}
      spec:
        suspend: true
        template: {spec: {restartPolicy: Never, containers: [{name: mine, image: never-pulled}]}}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: five-worker-0}
      spec:
        schedulingGates: [{name: training-conformance/never}]
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        containers:
          - {name: mine, image: never-pulled, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
  - settle: main  # the operator reads them from caches
  - submit: main
  - submit: {as: service, job: {name: two, roles: *roles}}
  - submit: {as: secret, job: {name: three, roles: *roles}}
  - submit: {as: launcher, job: {name: four, roles: *roles}}
  - submit: {as: pod, job: {name: five, roles: *roles}}
  - eventually: &warned
      pod: all
      created: 0
      allOf: [{object: Event, where: "object.type == 'Warning' && object.reason == 'ErrResourceExists'"}]
    within: 60s  # an operator sends its events late when it is busy
  - eventually: {<<: *warned, of: service}
    within: 60s
  - eventually: {<<: *warned, of: secret}
    within: 60s
  - eventually: {<<: *warned, of: launcher}
    within: 60s
  - eventually: {<<: *warned, of: pod}
    within: 60s
  - always:
      allOf:
        - {object: ConfigMap, name: one-config, where: "!has(object.data)"}
        - {object: Service, name: two, where: "'mine' in object.spec.selector"}
        - {object: Secret, name: three-ssh, where: "!has(object.data)"}
        - {object: Job, name: four-launcher, where: object.spec.suspend}
    for: 1s
