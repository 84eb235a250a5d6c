title: An MPI job has one unchangeable SSH key pair and a hostfile, and either is made again if it is lost
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#mpi-runtime
dialects: [trainjob]
exactJob: true
job:
  name: mpi
  roles:
    worker: {}
    launcher: {}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi: {}
steps:
  - eventually: &pair
      object: Secret
      count: 1
      where: >-
        object.metadata.name == 'mpi-mpi-ssh-auth' && object.type == 'kubernetes.io/ssh-auth' && object.?immutable.orValue(false)
        && ['ssh-privatekey', 'ssh-publickey'].all(k, k in object.data && object.data[k] != '')
  - given: {pod: all, phase: Running, cel: "job.?status.?jobsStatus.orValue([]).filter(j, j.ready == 1).size() == 2"}
  - settle: main
  - delete: {object: Secret}
  - eventually: *pair
  - settle: main
  - delete: {object: ConfigMap, name: mpi-mpi-hostfile}
  - eventually: {object: ConfigMap, where: "'hostfile' in object.data"}
