title: An MPI launcher keeps the account and Intel MPI settings that it was given, and the older cleanPodPolicy field works
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/mpi_types.go#L65
dialects: [mpijob-v1]
exactJob: true
job:
  roles:
    leader:
      env: {I_MPI_HYDRA_BOOTSTRAP: ssh, I_MPI_HYDRA_BOOTSTRAP_EXEC: /usr/bin/ssh}
      pod: {serviceAccountName: team}
    worker: {}
  fields:
    mpijob-v1: {spec.cleanPodPolicy: Running}
steps:
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: team}}
  - submit: main
  - submit:
      as: partly
      job:
        name: partly
        roles: {leader: {env: {I_MPI_HYDRA_BOOTSTRAP: ssh}}}
  - eventually: {of: partly, pod: leader, env: {I_MPI_HYDRA_BOOTSTRAP: ssh, I_MPI_HYDRA_BOOTSTRAP_EXEC: /etc/mpi/kubexec.sh}}
  - eventually:
      pod: leader
      env: {I_MPI_HYDRA_BOOTSTRAP: ssh, I_MPI_HYDRA_BOOTSTRAP_EXEC: /usr/bin/ssh}
      where: pod.spec.serviceAccountName == 'team'
  - eventually: {object: RoleBinding, where: "object.subjects.map(s, s.name) == ['team']"}
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded, allOf: [{pod: worker, phase: Gone}, {pod: leader, phase: Succeeded}]}
