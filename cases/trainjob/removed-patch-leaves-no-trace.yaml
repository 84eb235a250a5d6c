title: What a patch of a suspended job no longer says is taken off its JobSet
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#the-manager-field
dialects: [trainjob]
exactJob: true
parameters: [{labels: {team: vision}}, {labels: {}}]
job:
  policy: {suspend: true}
  roles:
    worker: {labels: "${labels}", pod: {nodeSelector: {pool: shared}}}
  fields:
    trainjob:
      spec.runtimePatches[manager=example.com/queue].trainingRuntimeSpec.template.metadata.labels: {flavor: spot}
      spec.runtimePatches[manager=example.com/queue].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template:
        metadata: {labels: {flavor: spot}}
        spec: {nodeSelector: {flavor: spot}, tolerations: [{key: spot, operator: Exists}]}
steps:
  - given: {object: JobSet, where: "'flavor' in object.spec.replicatedJobs[0].template.spec.template.spec.nodeSelector"}
  - patch: {fields: {trainjob: {"spec.runtimePatches[manager=example.com/queue].trainingRuntimeSpec": null}}}
  - eventually:
      object: JobSet
      where: >-
        cel.bind(pod, object.spec.replicatedJobs[0].template.spec.template, pod.spec.nodeSelector == {'pool': 'shared'}
        && !has(pod.spec.tolerations) && !pod.?metadata.?labels.?flavor.hasValue() && !object.metadata.?labels.?flavor.hasValue())
