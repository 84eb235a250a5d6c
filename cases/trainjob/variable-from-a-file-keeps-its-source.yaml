title: A variable of the trainer or an initializer keeps the file that it is taken from
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {pod: &volume {volumes: [{name: initializer, emptyDir: {}}]}}
    dataset-initializer: {pod: *volume, container: {name: dataset-initializer, volumeMounts: &mounts [{name: initializer, mountPath: /workspace}]}}
    model-initializer: {pod: *volume, container: {name: model-initializer, volumeMounts: *mounts}}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      runtime:spec.template.spec.replicatedJobs[name=model-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: model-initializer}
      spec.trainer.env: &variables
        - {name: FROM_FILE, valueFrom: {fileKeyRef: {volumeName: initializer, path: settings.env, key: RATE, optional: true}}}
      spec.initializer: {dataset: {env: *variables}, model: {env: *variables}}
steps:
  - eventually:
      object: JobSet
      where: >-
        object.spec.replicatedJobs.all(r,
        r.template.spec.template.spec.containers[0].env.filter(e, e.name == 'FROM_FILE') == job.spec.trainer.env)
