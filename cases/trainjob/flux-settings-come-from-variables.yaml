title: A job's variables choose Flux's image and network device, over the runtime's and for that job alone
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/user-guides/flux.md#configuration-details
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker:
      env: {FLUX_VIEW_IMAGE: example.invalid/theirs:1, FLUX_NETWORK_DEVICE: ib0}
      pod: &held {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.flux: {}
      spec.trainer.env: [{name: FLUX_VIEW_IMAGE, value: example.invalid/mine:2}]
steps:
  - eventually:
      pod: worker
      where: >-
        pod.spec.initContainers[0].image == 'example.invalid/mine:2'
        && configMaps.exists(c, c.data[?'init.sh'].orValue('').contains('tcp://ib0:'))
  - submit:
      as: next
      job: {name: next, roles: {worker: {pod: *held}}, fields: {trainjob: {"runtime:spec.mlPolicy.flux": {}}}}
  - eventually:
      of: next
      pod: worker
      where: >-
        pod.spec.initContainers[0].image.startsWith('ghcr.io/converged-computing/')
        && configMaps.exists(c, c.data[?'init.sh'].orValue('').contains('tcp://eth0:'))
