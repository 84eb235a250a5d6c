title: The retry limit, the deadline and the TTL reach the launcher's Job, and a lost Job or worker is replaced
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/scalable-robust-operator.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    leader: {restartPolicy: OnFailure}
    worker: {restartPolicy: OnFailure}
  fields:
    mpijob-v2beta1:
      spec.runPolicy: {backoffLimit: 4, activeDeadlineSeconds: 900, ttlSecondsAfterFinished: 700}
steps:
  - eventually: &limited
      object: Job
      where: >-
        object.metadata.name == job.metadata.name + '-launcher'
        && ['backoffLimit', 'activeDeadlineSeconds', 'ttlSecondsAfterFinished'].all(k,
          k in object.spec && object.spec[k] == job.spec.runPolicy[k])
  # Once all is quiet, only the loss itself can wake the operator. The Job has no pod yet that could outlive it.
  - always: *limited
    for: 2s
  - delete: {object: Job}
  - eventually: *limited
  - resume: main
  - eventually: {job: Running, pod: all, restartPolicy: OnFailure}
  - delete: {pod: worker}
  - eventually: {pod: worker, phase: Running, created: 2}
