title: A Flux job's pods mount one CURVE certificate that only its owner can read, and a lost one is made again
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/user-guides/flux.md#flux-policy-example-lammps
dialects: [trainjob]
exactJob: true
job:
  name: flux
  roles:
    worker: {replicas: 2, pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: {}
steps:
  - eventually: &certificate {object: Secret, count: 1, where: "object.metadata.name == 'flux-flux-curve' && 'curve.cert' in object.data"}
  - eventually:
      pod: worker
      where: >-
        pod.spec.volumes.exists(v, v.?secret.?secretName.orValue('') == 'flux-flux-curve' && v.secret.defaultMode == 256
        && pod.spec.containers[0].volumeMounts.exists(m, m.name == v.name))
  - settle: main
  - delete: {object: Secret}
  - eventually: *certificate
