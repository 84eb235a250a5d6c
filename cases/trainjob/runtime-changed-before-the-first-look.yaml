title: A job whose runtime loses its initializer just after admission does not train without it
level: extended
basis: https://github.com/kubeflow/trainer/issues/3975
reproduces: [https://github.com/kubeflow/trainer/issues/3975]
dialects: [trainjob]
exactJob: true
job:
  name: train
  roles:
    worker: {pod: &pod {volumes: [{name: initializer, emptyDir: {}}], schedulingGates: [{name: example.com/hold}]}}
    dataset-initializer:
      container: {name: dataset-initializer, volumeMounts: [{name: initializer, mountPath: /workspace}]}
      pod: *pod
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      spec.initializer.dataset.storageUri: s3://corpus/reviews
steps:
  # The quota keeps the operator from copying the runtime until that has changed.
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: no-copy}, spec: {hard: {configmaps: "0"}}}
  - submit: main
  - patch:
      object: TrainingRuntime
      name: train
      merge:
        spec:
          template:
            spec:
              replicatedJobs:
                - name: node
                  template:
                    metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
                    spec: {template: {spec: {schedulingGates: [{name: example.com/hold}], containers: [{name: node, image: example.invalid/theirs:2}]}}}
  - settle: main
  - delete: {object: ResourceQuota}
  - eventually:
      anyOf:
        - {job: Failed}
        - {object: JobSet, where: "object.spec.replicatedJobs.exists(r, r.name == 'dataset-initializer')"}
        - {object: Event, where: "object.type == 'Warning' && object.message.contains('dataset-initializer')"}
