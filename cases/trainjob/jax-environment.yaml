title: Each node of a JAX job is told the process count, its index and the coordinator's address, and opens that port
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/user-guides/jax.md#environment-variables-injected-by-the-jax-runtime
dialects: [trainjob]
exactJob: true
job:
  name: jax
  roles:
    worker: {replicas: 3, pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy: {numNodes: 2, jax: {}}
steps:
  - eventually:
      pod: worker
      env: {JAX_NUM_PROCESSES: "3"}
      where: >-
        pod.spec.containers[0].?ports.orValue([]).exists(p,
        env.JAX_COORDINATOR_ADDRESS == 'jax-node-0-0.jax:' + string(p.containerPort))
        && pod.spec.containers[0].env.exists(e, e.name == 'JAX_PROCESS_ID'
        && e.?valueFrom.?fieldRef.?fieldPath.orValue('').contains('batch.kubernetes.io/job-completion-index'))
