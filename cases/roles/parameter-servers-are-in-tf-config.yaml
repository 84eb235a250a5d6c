title: Every pod's TF_CONFIG lists the parameter servers
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_types.go
dialects: [tfjob]
job:
  roles:
    leader: {}
    PS: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - always:
      pod: all
      where: >-
        'TF_CONFIG' in env && [json(env.TF_CONFIG).cluster].all(cluster, 'ps' in cluster && size(cluster.ps) == 2)
    for: 1s
