title: An elastic policy with metrics gets an autoscaler, which follows its changes
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L125
reproduces: [https://github.com/kubeflow/trainer/issues/1626]
dialects: [pytorchjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2}
  fields:
    pytorchjob:
      spec.elasticPolicy:
        minReplicas: 2
        maxReplicas: 4
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
steps:
  - eventually:
      object: HorizontalPodAutoscaler
      where: >-
        object.spec.scaleTargetRef == {'apiVersion': job.apiVersion, 'kind': job.kind, 'name': job.metadata.name}
        && object.spec.minReplicas == 2 && object.spec.maxReplicas == 4
        && object.spec.metrics == job.spec.elasticPolicy.metrics
  - patch: {fields: {pytorchjob: {spec.elasticPolicy.maxReplicas: 6}}}
  - eventually: {object: HorizontalPodAutoscaler, where: object.spec.maxReplicas == 6}
