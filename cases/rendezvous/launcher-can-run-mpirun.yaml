title: An MPI launcher has the hostfile, kubectl and a remote shell that enters the workers' main container
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/mpi_types.go#L73
dialects: [mpijob-v1]
exactJob: true
job:
  name: ring
  roles:
    leader:
      pod:
        initContainers: [{name: download}]
    worker: {}
  fields:
    mpijob-v1: {spec.mainContainer: mpi}
steps:
  - given: {pod: all}
  - eventually:
      pod: leader
      env:
        OMPI_MCA_plm_rsh_agent: /etc/mpi/kubexec.sh
        OMPI_MCA_orte_default_hostfile: /etc/mpi/hostfile
        I_MPI_HYDRA_BOOTSTRAP: rsh
        I_MPI_HYDRA_BOOTSTRAP_EXEC: /etc/mpi/kubexec.sh
        NVIDIA_VISIBLE_DEVICES: ""  # or a launcher that asked for no GPU would see all of its node's
        NVIDIA_DRIVER_CAPABILITIES: ""
  # 365 is the mode 0555, and 292 is 0444.
  - eventually:
      pod: all
      where: >-
        pod.spec.containers[0].volumeMounts.exists(m, m.mountPath == '/etc/mpi' && pod.spec.volumes.exists(v,
          v.name == m.name && has(v.configMap) && configMaps.exists(c, c.metadata.name == v.configMap.name)
          && (role == 'leader' ? ['kubexec.sh', 'discover_hosts.sh', 'hostfile'] : ['kubexec.sh']).all(file,
            v.configMap.items.exists(i, i.key == file && i.path == file && has(i.mode) && i.mode == (file == 'hostfile' ? 292 : 365)))))
  - eventually:
      pod: leader
      where: >-
        pod.spec.initContainers[0].name == 'download' && pod.spec.containers[0].volumeMounts.exists(m,
          m.mountPath == '/opt/kube' && pod.spec.initContainers.exists(c, has(c.env) && has(c.volumeMounts)
            && c.env.exists(e, e.name == 'TARGET_DIR' && e.value == m.mountPath)
            && c.env.exists(e, e.name == 'NAMESPACE' && e.value == pod.metadata.namespace)
            && c.volumeMounts.exists(n, n.name == m.name && n.mountPath == m.mountPath)
            && c.volumeMounts.exists(n, n.mountPath == '/etc/mpi')
            && has(c.resources.limits) && has(c.resources.requests)))
  - eventually:
      cel: >-
        configMaps.exists(c, 'kubexec.sh' in c.data && c.data['kubexec.sh'].startsWith('#!/bin/sh\n')
          && c.data['kubexec.sh'].matches('\nshift\n/opt/kube/kubectl exec [^ ]+ --container mpi -- /bin/sh -c "[$][*]"'))
  - eventually: {cel: "configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile == 'ring-worker-0 slots=1\\n')"}
