title: discover_hosts.sh gives each running worker with its slots, in order, and drops one that has ended
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/mpi_types.go#L60
dialects: [mpijob-v1]
exactJob: true
job:
  name: hosts
  roles:
    worker: {replicas: 3}
  fields:
    mpijob-v1: {spec.slotsPerWorker: 4}
steps:
  - given: {pod: all, phase: Running}
  - eventually:
      cel: >-
        configMaps.exists(c, split(c.data['discover_hosts.sh'], '\n').filter(l, l != '')
          == ['#!/bin/sh', 'echo hosts-worker-0:4', 'echo hosts-worker-1:4', 'echo hosts-worker-2:4'])
  - exit: {pod: worker-1, code: 0}
  - eventually:
      cel: >-
        configMaps.exists(c, split(c.data['discover_hosts.sh'], '\n').filter(l, l != '')
          == ['#!/bin/sh', 'echo hosts-worker-0:4', 'echo hosts-worker-2:4'])
