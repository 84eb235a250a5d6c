title: TF_CONFIG gives each replica's Service and its role's own port, for a Master and an Evaluator too
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go#L101
dialects: [tfjob]
exactJob: true
job:
  name: estimator
  roles:
    Master: {}
    worker:
      replicas: 2
      container:
        ports: [{name: metrics, containerPort: 9090}, {name: tfjob-port, containerPort: 3333}]
    PS: {}
    Evaluator: {}
steps:
  - given: {pod: all, phase: Running}
  - eventually:
      pod: all
      where: >-
        'TF_CONFIG' in env && ['.' + pod.metadata.namespace + '.svc'].all(domain, json(env.TF_CONFIG).cluster == {
          'master': ['estimator-master-0' + domain + ':2222'],
          'worker': ['estimator-worker-0' + domain + ':3333', 'estimator-worker-1' + domain + ':3333'],
          'ps': ['estimator-ps-0' + domain + ':2222'],
          'evaluator': ['estimator-evaluator-0' + domain + ':2222']})
  - eventually:
      pod: all
      where: >-
        [json(env.TF_CONFIG)].all(config, 'environment' in config && config.environment == 'cloud'
          && pod.metadata.name == 'estimator-' + config.task.type + '-' + string(config.task.index))
  - eventually: {job: Running, allOf: [{pod: leader, selectedBy: primary}, {pod: all, selectedBy: primary, count: 1}]}
  - exit: {pod: worker-0, code: 0}
  - eventually: {job: Unfinished, counters: {worker: {succeeded: 1}}}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
