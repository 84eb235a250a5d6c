title: A runtime is refused if a Job that the TrainJob configures has several replicas, or lacks the container to configure
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/job-template.md#ancestor-label-requirement
dialects: [trainjob]
exactJob: true
parameters:
  - {step: trainer, container: node, copies: 2, says: replicas}
  - {step: trainer, container: other, copies: 1, says: containers}
  - {step: dataset-initializer, container: dataset-initializer, copies: 2, says: replicas}
  - {step: dataset-initializer, container: node, copies: 1, says: containers}
  - {step: model-initializer, container: dataset-initializer, copies: 1, says: containers}
job:
  roles:
    worker: {container: {name: "${container}"}}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node]:
        replicas: ${copies}
        template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: "${step}"}}}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
