title: A worker with no command and no arguments runs sshd, and any other container runs what it was given
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/scalable-robust-operator.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: bare
  roles: &roles
    leader: &role
      container: {command: null}
      pod: {schedulingGates: [{name: training-conformance/never}]}
    worker: *role
steps:
  - submit:
      as: arguments
      job:
        name: arguments
        roles: *roles
        fields:
          mpijob-v2beta1: {"spec.mpiReplicaSpecs.Worker.template.spec.containers[0].args": [-p, "2222"]}
  - eventually:
      pod: worker
      where: pod.spec.containers.exists(c, has(c.command) && c.command == ['/usr/sbin/sshd', '-De'])
  - eventually: {pod: leader, where: "!has(pod.spec.containers[0].command)"}
  - eventually:
      of: arguments
      pod: worker
      where: pod.spec.containers.exists(c, !has(c.command) && has(c.args) && c.args == ['-p', '2222'])
