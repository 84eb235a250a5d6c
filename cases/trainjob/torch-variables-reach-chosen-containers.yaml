title: The Torch variables go to the containers and init containers that the policy names, and to no others
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/ml-policy.md#torch
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod:
        initContainers: [{name: download}, {name: preflight}]
        containers: [{name: shipper}, {name: profiler}]
        schedulingGates: [{name: example.com/hold}]
    monitor:
      container: {name: watcher}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch.envInjection.targets:
        - {jobName: node, containerNames: [preflight, profiler]}
        - {jobName: monitor, containerNames: [watcher]}
steps:
  - eventually:
      pod: all
      where: >-
        (pod.spec.containers + pod.spec.?initContainers.orValue([])).all(c,
        c.env.filter(e, e.name.startsWith('PET_')).size() == (c.name in ['download', 'shipper'] ? 0 : 5)
        && c.env.all(e, e.name != 'PET_NNODES' || e.value == '2'))
