title: Several managers may patch one Job, the later wins where they differ, and the runtime's Jobs keep their order
level: extended
basis: https://github.com/kubeflow/trainer/pull/2880
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
    helper: {}
    launcher: {}
  fields:
    trainjob:
      spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template.metadata.labels: {user: "1", both: user}
      spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template.spec.replicatedJobs:
        - {name: launcher, template: {spec: {template: {spec: {nodeSelector: {user: "1"}}}}}}
        - {name: node, template: {spec: {template: {spec: {nodeSelector: {user: "1", both: user}}}}}}
      spec.runtimePatches[manager=example.com/idle]: {}
      spec.runtimePatches[manager=example.com/queue].trainingRuntimeSpec.template.metadata.labels: {both: queue}
      spec.runtimePatches[manager=example.com/queue].trainingRuntimeSpec.template.spec.replicatedJobs:
        - {name: launcher}
        - {name: node, template: {spec: {template: {spec: {nodeSelector: {both: queue}}}}}}
steps:
  - eventually:
      object: JobSet
      where: >-
        object.metadata.labels.user == '1' && object.metadata.labels.both == 'queue'
        && object.spec.replicatedJobs.map(r, [r.name, r.template.spec.template.spec.?nodeSelector.orValue({})])
        == [['node', {'user': '1', 'both': 'queue'}], ['helper', {}], ['launcher', {'user': '1'}]]
