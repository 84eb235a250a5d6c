title: A job that has run, and is suspended and placed anew, as a queue does after preemption, resumes in its new place
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/controller/mpi_job_controller.go
reproduces: [https://github.com/kubeflow/mpi-operator/pull/830]
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
steps:
  - given: {job: Running}
  - suspend: main
  - given: {job: Suspended, pod: leader, phase: Gone}
  - patch: {roles: {leader: {pod: {nodeSelector: {kubernetes.io/os: linux}}}}}
  - resume: main
  - eventually: {pod: leader, phase: Running, where: has(pod.spec.nodeSelector)}
