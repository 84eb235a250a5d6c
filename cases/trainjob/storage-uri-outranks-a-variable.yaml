title: An initializer fetches from its storageUri though the job also sets STORAGE_URI, or the job is refused
level: advisory
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
reproduces: [https://github.com/kubeflow/trainer/issues/3955]
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: &pod {volumes: [{name: initializer, emptyDir: {}}], schedulingGates: [{name: example.com/hold}]}}
    dataset-initializer:
      container: {name: dataset-initializer, volumeMounts: [{name: initializer, mountPath: /workspace}]}
      pod: *pod
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      spec.initializer.dataset: {storageUri: "s3://corpus/new", env: [{name: STORAGE_URI, value: "s3://corpus/old"}]}
steps:
  - eventually:
      anyOf: [{job: Rejected, refusal: STORAGE_URI}, {pod: dataset-initializer, env: {STORAGE_URI: "s3://corpus/new"}}]
