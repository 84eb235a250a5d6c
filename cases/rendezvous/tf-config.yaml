title: TF_CONFIG names every replica, and tells each pod which one it is
level: core
basis: https://kubeflow.org/docs/components/training/tftraining/
dialects: [tfjob]
job:
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - always:
      pod: all
      where: >-
        'TF_CONFIG' in env && [json(env.TF_CONFIG)].all(config,
          ['chief', 'master'].exists(k, k in config.cluster && size(config.cluster[k]) == 1)
          && size(config.cluster.worker) == 2
          && group.matches('^(?i)' + config.task.type + '$') && config.task.index == index
          && config.cluster[config.task.type][index].startsWith(pod.metadata.name + '.'))
    for: 1s
    pinnedAs: >-
      always: every replica satisfies `'TF_CONFIG' in env && [json(env.TF_CONFIG)].all(config, size(config.cluster.chief) == 1 && size(config.cluster.worker) == 2 && config.task.type == (role == 'leader' ? 'chief' : 'worker') && config.task.index == index && config.cluster[config.task.type][index].startsWith(pod.metadata.name + '.'))`
