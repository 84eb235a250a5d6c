title: The launcher and the nodes mount the job's SSH keys where the policy says, with modes that SSH and a group member can use
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/constants/constants.go
dialects: [trainjob]
exactJob: true
parameters:
  - {given: null, path: /root/.ssh}
  - {given: /home/trainee/.ssh, path: /home/trainee/.ssh}
job:
  name: mpi
  roles:
    worker: &role {pod: {containers: [{name: shipper}], schedulingGates: [{name: example.com/hold}]}}
    launcher: *role
    helper: *role
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi: {sshAuthMountPath: "${given}"}
steps:
  # The modes are 0640 and 0644.
  - eventually:
      pod: all
      where: >-
        group == 'helper' ? !pod.spec.volumes.exists(v, has(v.secret)) : pod.spec.volumes.exists(v,
        v.?secret.?secretName.orValue('') == 'mpi-mpi-ssh-auth'
        && v.secret.items.map(i, [i.path, i.key, i.?mode.orValue(v.secret.defaultMode)]) == [['id_rsa', 'ssh-privatekey', 416],
        ['id_rsa.pub', 'ssh-publickey', 420], ['authorized_keys', 'ssh-publickey', 420]]
        && pod.spec.containers.all(c, c.volumeMounts.filter(m, m.name == v.name).map(m, m.mountPath) == (c.name == 'node' ? ['${path}'] : [])))
