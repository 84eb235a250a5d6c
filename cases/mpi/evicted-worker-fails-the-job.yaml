title: One worker that the kubelet evicts fails the job, with a reason and a warning that say so
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go#L336
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - given: {job: Running, pod: all, phase: Running}
  - evict: {pod: worker-1, by: pressure}
  - eventually:
      job: Failed
      counters: {worker: {failed: 1}}
      cel: conditions.exists(c, c.type == 'Failed' && c.reason == 'MPIJobEvicted' && c.message.contains('1/2'))
  - eventually: {object: Event, where: "object.type == 'Warning' && object.reason == 'MPIJobEvicted'"}
    within: 60s  # an operator sends its events late when it is busy
