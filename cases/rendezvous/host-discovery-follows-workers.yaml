title: discover_hosts.sh lists the workers that are running, as they come and go
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
needs: [hostfile]
job:
  roles:
    worker: {replicas: 2, gracePeriod: 0}
steps:
  - given: {pod: all, phase: Running}
  - eventually: &both
      cel: configMaps.exists(c, 'discover_hosts.sh' in c.data && c.data['discover_hosts.sh'].contains('worker-1'))
  - scale: {role: worker, replicas: 1}
  - eventually: {not: *both}
  - eventually:
      cel: configMaps.exists(c, 'discover_hosts.sh' in c.data && c.data['discover_hosts.sh'].contains('worker-0'))
