title: An elastic job has an autoscaler only while it is not suspended
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/hpa.go
dialects: [pytorchjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    pytorchjob:
      spec.elasticPolicy:
        minReplicas: 1
        maxReplicas: 2
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
steps:
  - always: {object: HorizontalPodAutoscaler, count: 0}
    for: 1s
  - resume: main
  - eventually: {object: HorizontalPodAutoscaler}
  - suspend: main
  - eventually: {object: HorizontalPodAutoscaler, count: 0}
