title: A patch is refused if it sets variables that the job has its own fields for, or a negative grace period
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#restrictions
dialects: [trainjob]
exactJob: true
parameters:
  - {container: node, spec: {}, says: envs}
  - {container: dataset-initializer, spec: {}, says: envs}
  - {container: model-initializer, spec: {}, says: envs}
  - {container: shipper, spec: {terminationGracePeriodSeconds: -1}, says: terminationGracePeriodSeconds}
job:
  roles:
    worker: {pod: {containers: [{name: shipper}, {name: dataset-initializer}, {name: model-initializer}]}}
  fields:
    trainjob:
      spec.runtimePatches[0].manager: example.com/user
      spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template.spec: ${spec}
      spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template.spec.containers:
        - {name: "${container}", env: [{name: RATE, value: "0.1"}]}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
