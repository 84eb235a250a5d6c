title: Open MPI, Intel MPI and MPICH each get a hostfile in their own format, and the variables that find it
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L199
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: open
  roles: &roles
    leader: {}
    worker: {replicas: 2}
  fields:
    mpijob-v2beta1: {spec.mpiImplementation: OpenMPI, spec.slotsPerWorker: 3}
steps:
  - submit:
      as: intel
      job: {name: intel, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiImplementation: Intel, spec.slotsPerWorker: 4}}}
  - submit:
      as: mpich
      job: {name: mpich, roles: *roles, fields: {mpijob-v2beta1: {spec.mpiImplementation: MPICH, spec.slotsPerWorker: 5}}}
  # The cluster's domain may follow `.svc`.
  - eventually:
      cel: &hostfile >-
        ['[.]' + job.metadata.name + '[.]' + job.metadata.namespace + '[.]svc([.][a-z.]+)?'
          + (job.spec.mpiImplementation == 'OpenMPI' ? ' slots=' : ':') + string(job.spec.slotsPerWorker) + '\n'].all(rest,
          configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile.matches(
            '^' + job.metadata.name + '-worker-0' + rest + job.metadata.name + '-worker-1' + rest + '$')))
  - eventually: {of: intel, cel: *hostfile}
  - eventually: {of: mpich, cel: *hostfile}
  - eventually:
      pod: leader
      env:
        OMPI_MCA_orte_default_hostfile: /etc/mpi/hostfile
        OMPI_MCA_orte_keep_fqdn_hostnames: "true"
        OMPI_MCA_orte_set_default_slots: "3"
        OMPI_MCA_plm_rsh_args: -o ConnectionAttempts=10
      where: "!env.exists(name, name.contains('HYDRA') || name.startsWith('I_MPI'))"
  - eventually:
      of: intel
      pod: leader
      env:
        I_MPI_HYDRA_HOST_FILE: /etc/mpi/hostfile
        I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS: -o ConnectionAttempts=10
        I_MPI_PERHOST: "4"
      where: "!env.exists(name, name.startsWith('HYDRA') || name.startsWith('OMPI'))"
  - eventually:
      of: mpich
      pod: leader
      env: {HYDRA_HOST_FILE: /etc/mpi/hostfile, HYDRA_LAUNCH_EXTRA_ARGS: -o ConnectionAttempts=10}
      where: "!env.exists(name, name.startsWith('I_MPI') || name.startsWith('OMPI'))"
