title: A Flux job can write to its shared memory
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2841-flux-hpc/README.md#proposal
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: {}
steps:
  - given: {pod: worker}
  - eventually: {pod: worker, where: "pod.spec.containers[0].volumeMounts.exists(m, m.mountPath == '/dev/shm' && !m.?readOnly.orValue(false))"}
    within: 1s
