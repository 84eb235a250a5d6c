title: With dynamic workers, each knows only itself and the parameter servers, and only a server's failure fails the job
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go#L89
dialects: [tfjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
    PS: {replicas: 2}
  fields:
    tfjob: {spec.enableDynamicWorker: true}
steps:
  - given: {pod: all, phase: Running}
  - eventually:
      pod: worker
      where: >-
        [json(env.TF_CONFIG)].all(config, size(config.cluster.ps) == 2 && size(config.cluster.worker) == 1
          && config.task.type == 'worker' && config.task.index == index && string(index) in config.cluster.worker
          && config.cluster.worker[string(index)].startsWith(pod.metadata.name + '.'))
  - eventually:
      pod: PS
      where: >-
        [json(env.TF_CONFIG)].all(config, size(config.cluster.worker) == 0 && config.task.type == 'ps'
          && config.task.index == index && config.cluster.ps.exists(a, a.startsWith(pod.metadata.name + '.')))
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Unfinished, counters: {worker: {failed: 1}}}
  - exit: {pod: PS-0, code: 1}
  - eventually: {job: Failed}
