title: A job with an initializer is refused if its address is no URI, or the runtime lacks that Job, container or shared volume
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-dataset-initializer-api
dialects: [trainjob]
exactJob: true
parameters:
  - {what: dataset, role: other, container: dataset-initializer, volume: initializer, uri: "s3://a/b", says: dataset-initializer job}
  - {what: model, role: other, container: model-initializer, volume: initializer, uri: "s3://a/b", says: model-initializer job}
  - {what: dataset, role: dataset-initializer, container: other, volume: initializer, uri: "s3://a/b", says: container}
  - {what: model, role: model-initializer, container: other, volume: initializer, uri: "s3://a/b", says: container}
  - {what: dataset, role: dataset-initializer, container: dataset-initializer, volume: other, uri: "s3://a/b", says: volumeMount}
  - {what: model, role: model-initializer, container: model-initializer, volume: other, uri: "s3://a/b", says: volumeMount}
  - {what: dataset, role: dataset-initializer, container: dataset-initializer, volume: initializer, uri: bucket/path, says: storageUri}
  - {what: model, role: model-initializer, container: model-initializer, volume: initializer, uri: "hf://", says: storageUri}
job:
  roles:
    worker: {}
    ${role}:
      container: {name: "${container}", volumeMounts: [{name: "${volume}", mountPath: /workspace}]}
      pod: {volumes: [{name: "${volume}", emptyDir: {}}]}
  fields:
    trainjob:
      spec.initializer.${what}.storageUri: ${uri}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
