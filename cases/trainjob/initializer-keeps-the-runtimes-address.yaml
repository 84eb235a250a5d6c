title: An initializer for which the job gives no address keeps the runtime's, and any URI or an empty address replaces it
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {initializer: {model: {env: [{name: MINE, value: "1"}]}}, address: "hf://runtime/default"}
  - {initializer: {model: {storageUri: ""}}, address: ""}
  - {initializer: {model: {storageUri: "Git+ssh.v-2://host"}}, address: "Git+ssh.v-2://host"}
job:
  roles:
    worker: {pod: &pod {volumes: [{name: initializer, emptyDir: {}}], schedulingGates: [{name: example.com/hold}]}}
    dataset-initializer:
      env: &default {STORAGE_URI: "hf://runtime/default"}
      container: {name: dataset-initializer, volumeMounts: &mounts [{name: initializer, mountPath: /workspace}]}
      pod: *pod
    model-initializer: {env: *default, container: {name: model-initializer, volumeMounts: *mounts}, pod: *pod}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      runtime:spec.template.spec.replicatedJobs[name=model-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: model-initializer}
      spec.initializer: ${initializer}
steps:
  - eventually: {pod: dataset-initializer, env: *default}
  - eventually: {pod: model-initializer, env: {STORAGE_URI: "${address}"}}
