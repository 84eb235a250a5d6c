title: The launcher alone mounts the hostfile, and has the variables that point OpenMPI to it
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#mpi-runtime
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: &held {schedulingGates: [{name: example.com/hold}]}}
    launcher: {pod: *held}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi: {mpiImplementation: OpenMPI}
steps:
  - eventually:
      pod: launcher
      env: {OMPI_MCA_orte_default_hostfile: /etc/mpi/hostfile, OMPI_MCA_orte_keep_fqdn_hostnames: "true"}
      where: >-
        env.OMPI_MCA_plm_rsh_args.contains('ConnectionAttempts') && pod.spec.volumes.exists(v,
        configMaps.exists(c, c.metadata.name == v.?configMap.?name.orValue('') && 'hostfile' in c.data)
        && v.configMap.items == [{'key': 'hostfile', 'path': 'hostfile', 'mode': 292}]
        && pod.spec.containers[0].volumeMounts.exists(m, m.name == v.name && m.mountPath == '/etc/mpi'))
  - eventually: {pod: worker, where: "!env.exists(name, name.startsWith('OMPI_')) && !pod.spec.volumes.exists(v, has(v.configMap))"}
