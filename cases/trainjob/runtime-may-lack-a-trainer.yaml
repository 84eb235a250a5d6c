title: A runtime in which no Job is marked as the trainer is used as it is, under any policy
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/job-template.md#ancestor-label-requirement
reproduces: [https://github.com/kubeflow/trainer/pull/3563]
dialects: [trainjob]
exactJob: true
parameters: [{policy: torch}, {policy: jax}, {policy: xgboost}]
job:
  roles:
    worker: {pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy.${policy}: {}
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      spec.trainer: {numNodes: 3, env: [{name: MINE, value: "1"}]}
steps:
  - eventually: {pod: worker, where: "!('MINE' in env) && children.exists(c, c.kind == 'Job' && c.spec.parallelism == 1)"}
