title: The hostfile lists the workers that are wanted, and discover_hosts.sh, in order, the job's own that are running
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: elastic
  roles:
    leader: {}
    worker: {replicas: 3, init: wait}
steps:
  - submit: {as: neighbour, job: {name: neighbour, roles: {leader: {}, worker: {}}}}
  - given: {pod: worker, phase: Pending, allOf: [{of: neighbour, pod: all, phase: Running}]}
  - exit: {pod: worker-2, container: conformance-init, code: 0}
  - exit: {pod: worker-0, container: conformance-init, code: 0}
  - eventually:
      cel: >-
        configMaps.exists(c, 'discover_hosts.sh' in c.data && c.data['discover_hosts.sh'].matches(
          '^#!/bin/sh\necho elastic-worker-0[.]elastic[.]' + job.metadata.namespace + '[.]svc([.][a-z.]+)?\necho elastic-worker-2[.].*\n$'))
  - exit: {pod: worker-0, code: 1}
  - eventually:
      cel: configMaps.exists(c, c.data['discover_hosts.sh'].matches('^#!/bin/sh\necho elastic-worker-2[.].*\n$'))
  - scale: {role: worker, replicas: 4}
  - eventually: &four
      cel: configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile.matches('^(.*\n){3}elastic-worker-3[.].*\n$'))
  - given: {pod: worker-3, phase: Pending}
  # Once all is quiet, only the change itself can wake the operator.
  - always: *four
    for: 2s
  - patch: {object: ConfigMap, merge: {data: {hostfile: localhost}}}
  - eventually: *four
  - always: *four
    for: 2s
  - delete: {object: ConfigMap}
  - eventually: *four
  - scale: {role: worker, replicas: 2}
  - eventually:
      cel: configMaps.exists(c, c.data.hostfile.matches('^.*\nelastic-worker-1[.].*\n$'))
      allOf: [{pod: worker, count: 2}, {of: neighbour, pod: worker, phase: Running, created: 1}]
