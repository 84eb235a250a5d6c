title: A restart policy in the launcher's template gives way to the role's, with a warning
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L353
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: &role
      restartPolicy: Never
      pod: {restartPolicy: OnFailure}
    worker: *role
steps:
  - eventually: {pod: all, restartPolicy: Never}
  - eventually: {object: Event, where: "object.type == 'Warning' && object.reason == 'SetPodTemplateRestartPolicy'"}
    within: 60s  # an operator sends its events late when it is busy
