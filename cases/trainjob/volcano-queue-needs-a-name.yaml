title: Under Volcano, a job is refused if the name of its queue is empty
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md#create-podgroup
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.podGroupPolicy.volcano: {}
      runtime:spec.template.metadata.annotations: {scheduling.volcano.sh/queue-name: ""}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: queue}
