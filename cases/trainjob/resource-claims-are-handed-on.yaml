title: A claim among the job's resources per node is given to the training container
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-trainer-api
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker:
      pod: {resourceClaims: [{name: devices, resourceClaimTemplateName: accelerators}]}
  fields:
    trainjob:
      spec.trainer.resourcesPerNode.claims: [{name: devices, request: gpu}]
steps:
  - eventually:
      object: JobSet
      where: >-
        object.spec.replicatedJobs[0].template.spec.template.spec.containers[0].?resources.?claims.orValue([])
        == [{'name': 'devices', 'request': 'gpu'}]
