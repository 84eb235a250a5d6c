title: A job is refused if its policy sends the Torch variables to a container that is missing, or that always gets them
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/3416-pet-env-init-containers/README.md#validation-and-safety
dialects: [trainjob]
exactJob: true
parameters:
  - {job: node, container: absent, trainer: null, says: absent}
  - {job: absent, container: shipper, trainer: {}, says: absent}
  - {job: node, container: node, trainer: {}, says: containerNames}
job:
  roles:
    worker: {pod: {containers: [{name: shipper}]}}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch.envInjection.targets: [{jobName: "${job}", containerNames: ["${container}"]}]
      spec.trainer: ${trainer}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
