title: A patch's labels and annotations go to the JobSet, the Job or the pod, on top of any that the runtime has there
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#api-structure
dialects: [trainjob]
exactJob: true
parameters:
  - {own: {labels: {kept: runtime, level: runtime}, annotations: {kept: runtime, level: runtime}}, kept: runtime}
  - {own: {}, kept: ""}
job:
  roles:
    worker: {pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.template.metadata: ${own}
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: ${own}
      runtime:spec.template.spec.replicatedJobs[name=node].template.spec.template.metadata: ${own}
      spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template:
        metadata: {labels: {level: JobSet}, annotations: {level: JobSet}}
        spec:
          replicatedJobs:
            - name: node
              template:
                metadata: {labels: {level: Job}, annotations: {level: Job}}
                spec: {template: {metadata: {labels: {level: Pod}, annotations: {level: Pod}}}}
steps:
  - eventually:
      pod: worker
      where: >-
        children.size() == 2 && (children + [pod]).all(o, [o.metadata.?labels.orValue({}), o.metadata.?annotations.orValue({})].all(marks,
        marks.?level.orValue('') == o.kind && marks.?kept.orValue('') == '${kept}'))
