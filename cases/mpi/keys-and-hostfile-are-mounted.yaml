title: Every pod has the job's SSH keys at sshAuthMountPath, in a mode that its user can use, and the launcher has the hostfile
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L189
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: as-root
  roles: &roles
    leader: &role
      pod: {containers: [{name: shipper}]}
    worker: *role
steps:
  - submit:
      as: user
      job: {name: as-user, roles: *roles, fields: {mpijob-v2beta1: {spec.sshAuthMountPath: /home/mpiuser/.ssh}}}
  # ssh refuses a key of root's that others can read, and another user cannot read one of mode 0600 (384).
  - eventually: &keys
      pod: all
      where: >-
        pod.spec.volumes.exists(v, has(v.secret) && v.secret.secretName == job.metadata.name + '-ssh'
          && (job.spec.sshAuthMountPath == '/root/.ssh' ? v.secret.defaultMode == 384 : v.secret.defaultMode == 420)
          && has(v.secret.items)
          && ['ssh-privatekey id_rsa', 'ssh-publickey id_rsa.pub', 'ssh-publickey authorized_keys'].all(file,
            v.secret.items.exists(i, i.key + ' ' + i.path == file))
          && pod.spec.containers[0].volumeMounts.exists(m, m.name == v.name && m.mountPath == job.spec.sshAuthMountPath))
  - eventually: {<<: *keys, of: user}
  # Horovod executes the script, so its mode is 0555 (365); the hostfile's is 0444 (292).
  - eventually:
      pod: leader
      where: >-
        pod.spec.volumes.exists(v, has(v.configMap) && configMaps.exists(c, c.metadata.name == v.configMap.name)
          && has(v.configMap.items)
          && {'key': 'hostfile', 'path': 'hostfile', 'mode': 292} in v.configMap.items
          && {'key': 'discover_hosts.sh', 'path': 'discover_hosts.sh', 'mode': 365} in v.configMap.items
          && pod.spec.containers[0].volumeMounts.exists(m, m.name == v.name && m.mountPath == '/etc/mpi'))
