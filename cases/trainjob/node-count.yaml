title: The job's node count, or else the runtime's, or else 1, is the parallelism and the completions of the training Job
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/ml-policy.md#plainml
dialects: [trainjob]
exactJob: true
parameters:
  - {policy: {numNodes: 2}, asked: 3, nodes: 3}
  - {policy: {numNodes: 4, torch: {}}, asked: 1, nodes: 1}
  - {policy: {numNodes: 4, torch: {}}, asked: null, nodes: 4}
  - {policy: {numNodes: null, jax: {}}, asked: null, nodes: 1}
  - {policy: null, asked: 2, nodes: 2}
job:
  policy: {suspend: true}
  roles:
    worker: {}
    helper: {}
  fields:
    trainjob:
      runtime:spec.mlPolicy: ${policy}
      spec.trainer.numNodes: ${asked}
      runtime:spec.template.spec.replicatedJobs[name=helper]: {replicas: 2, template: {spec: {parallelism: 5, completions: 5}}}
steps:
  - eventually:
      object: JobSet
      where: >-
        object.spec.replicatedJobs.map(r, [r.name, r.replicas, r.template.spec.?parallelism.orValue(0),
        r.template.spec.?completions.orValue(0)]) == [['node', 1, ${nodes}, ${nodes}], ['helper', 2, 5, 5]]
