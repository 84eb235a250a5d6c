title: A job that only names its runtime gets the variables of the runtime's policy
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime.md
reproduces: [https://github.com/kubeflow/trainer/issues/4076]
dialects: [trainjob]
exactJob: true
parameters:
  - {policy: torch, variable: PET_NNODES}
  - {policy: jax, variable: JAX_NUM_PROCESSES}
  - {policy: xgboost, variable: DMLC_NUM_WORKER}
job:
  roles:
    worker: {replicas: 2, pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy: {numNodes: 2, "${policy}": {}}
      spec.trainer: null
steps:
  - given: {pod: worker}
  - eventually: {pod: worker, env: {"${variable}": "2"}}
    within: 1s
