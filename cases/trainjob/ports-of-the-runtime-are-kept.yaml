title: The runtime's ports reach the pod though they have no names
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/job-template.md#template-overview
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker:
      container: {ports: [{containerPort: 6006}, {containerPort: 9090}]}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch: {}
steps:
  - eventually:
      object: JobSet
      where: >-
        sets.contains(object.spec.replicatedJobs[0].template.spec.template.spec.containers[0].ports.map(p, p.containerPort),
        [6006, 9090])
