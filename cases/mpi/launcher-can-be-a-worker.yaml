title: Under runLauncherAsWorker the launcher is the first host, has index 0, keeps its GPUs, and resolves before it is ready
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L176
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: with-open
  roles: &roles
    leader: {}
    worker: {}
  fields:
    mpijob-v2beta1: {spec.runLauncherAsWorker: true, spec.slotsPerWorker: 2}
steps:
  - submit:
      as: intel
      job:
        name: with-intel
        roles: *roles
        fields: {mpijob-v2beta1: {spec.runLauncherAsWorker: true, spec.slotsPerWorker: 2, spec.mpiImplementation: Intel}}
  - submit:
      as: mpich
      job:
        name: with-mpich
        roles: *roles
        fields: {mpijob-v2beta1: {spec.runLauncherAsWorker: true, spec.slotsPerWorker: 2, spec.mpiImplementation: MPICH}}
  - eventually:
      cel: &hostfile >-
        [job.spec.mpiImplementation == 'OpenMPI' ? ' slots=2\n' : ':2\n'].all(slots,
          ['[.]' + job.metadata.name + '[.]' + job.metadata.namespace + '[.]svc([.][a-z.]+)?'].all(domain,
            configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile.matches(
              '^' + job.metadata.name + '-launcher' + domain + slots + job.metadata.name + '-worker-0' + domain + slots + '$'))))
  - eventually: {of: intel, cel: *hostfile}
  - eventually: {of: mpich, cel: *hostfile}
  - given: {pod: worker, phase: Running, count: 1}
  - eventually:
      cel: >-
        configMaps.exists(c, 'discover_hosts.sh' in c.data && c.data['discover_hosts.sh'].matches(
          '^#!/bin/sh\necho with-open-launcher[.]with-open[.]' + job.metadata.namespace + '[.]svc.*\necho with-open-worker-0[.].*\n$'))
  - eventually:
      pod: leader
      labels: {training.kubeflow.org/replica-index: "0"}
      where: "!env.exists(name, name.startsWith('NVIDIA'))"
  - eventually: {pod: worker, count: 1, labels: {training.kubeflow.org/replica-index: "1"}}
  - eventually: &published
      object: Service
      where: has(object.spec.publishNotReadyAddresses) && object.spec.publishNotReadyAddresses
  - patch: {object: Service, merge: {spec: {publishNotReadyAddresses: false}}}
  - eventually: *published
