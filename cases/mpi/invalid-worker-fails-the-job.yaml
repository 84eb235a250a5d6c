title: A worker pod that the API server will never accept gets the job refused or failed
level: advisory
basis: https://github.com/kubeflow/mpi-operator/pull/606
reproduces: [https://github.com/kubeflow/mpi-operator/issues/604]
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    worker:
      pod: {dnsPolicy: Somehow}
steps:
  - eventually: {job: [Rejected, Failed]}
