title: A variable of the trainer or an initializer keeps the field, resource, ConfigMap or Secret that it is taken from
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: &pod {volumes: [{name: initializer, emptyDir: {}}], schedulingGates: [{name: example.com/hold}]}}
    dataset-initializer: {pod: *pod, container: {name: dataset-initializer, volumeMounts: &mounts [{name: initializer, mountPath: /workspace}]}}
    model-initializer: {pod: *pod, container: {name: model-initializer, volumeMounts: *mounts}}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      runtime:spec.template.spec.replicatedJobs[name=model-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: model-initializer}
      spec.trainer.env: &variables
        - {name: FROM_FIELD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: FROM_LIMIT, valueFrom: {resourceFieldRef: {containerName: other, resource: limits.memory, divisor: 1Mi}}}
        - {name: FROM_MAP, valueFrom: {configMapKeyRef: {name: settings, key: rate, optional: true}}}
        - {name: FROM_STORE, valueFrom: {secretKeyRef: {name: account, key: user, optional: false}}}
      spec.initializer: {dataset: {env: *variables}, model: {env: *variables}}
steps:
  - eventually:
      pod: all
      where: pod.spec.containers[0].env.filter(e, e.name.startsWith('FROM_')) == job.spec.trainer.env
