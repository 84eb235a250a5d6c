title: The job has one SSH key pair, which is replaced only if it is lost or incomplete
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/scalable-robust-operator.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
    worker: {}
steps:
  - eventually: &pair
      object: Secret
      count: 1
      where: >-
        object.type == 'kubernetes.io/ssh-auth' && ['ssh-privatekey', 'ssh-publickey'].all(k, k in object.data && object.data[k] != '')
        && has(object.metadata.labels) && 'app' in object.metadata.labels
  - given: {job: Running}
  - patch: {object: Secret, merge: {data: {ssh-publickey: null}}}
  - eventually: *pair
  # Once all is quiet, only the loss itself can wake the operator.
  - always: *pair
    for: 2s
  - delete: {object: Secret}
  - eventually: *pair
  # A new pair would lock the launcher out of running workers. An operator that tried to write one would now be stuck.
  - patch: {object: Secret, merge: {immutable: true}}
  - scale: {role: worker, replicas: 2}
  - eventually: {pod: worker, phase: Running, allOf: [{object: Secret, where: has(object.immutable)}]}
