title: With no framework in its policy, a job gets no framework's variables, ports or objects, and may set such variables itself
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/ml-policy.md#plainml
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      spec.trainer.env:
        - {name: PET_NNODES, value: "7"}
        - {name: DMLC_TASK_ID, value: "7"}
        - {name: OMPI_MCA_plm_rsh_args, value: "7"}
steps:
  - eventually:
      pod: worker
      where: >-
        env.filter(name, name.matches('^(PET|DMLC|OMPI|JAX)_')).map(name, env[name]) == ['7', '7', '7']
        && !has(pod.spec.containers[0].ports) && !has(pod.spec.initContainers)
        && pod.spec.volumes.all(v, !has(v.secret) && !has(v.configMap))
