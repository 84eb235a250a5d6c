title: A job that sets nothing gets Open MPI, one slot, root's SSH folder, and a launcher that restarts in place
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L168
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {restartPolicy: null, replicas: null}
    worker: {restartPolicy: null}
steps:
  - eventually: {pod: leader, restartPolicy: OnFailure, env: {OMPI_MCA_orte_set_default_slots: "1"}}
  - eventually: {pod: worker, restartPolicy: Never}
  - eventually:
      cel: configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile.matches('^[^ ]+-worker-0[^ ]* slots=1\n$'))
  - eventually:
      pod: all
      where: pod.spec.containers[0].volumeMounts.exists(m, m.mountPath == '/root/.ssh')
  # Limits that the user did not ask for would end the job early. 6 is a batch Job's own default.
  - eventually:
      object: Job
      where: >-
        object.spec.backoffLimit == 6 && !has(object.spec.activeDeadlineSeconds)
        && !has(object.spec.ttlSecondsAfterFinished)
