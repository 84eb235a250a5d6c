title: The resources per node go to an MPI job's nodes, also where its launcher is not one of them
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {pod: &held {schedulingGates: [{name: example.com/hold}]}}
    launcher: {pod: *held}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi.runLauncherAsNode: false
      spec.trainer.resourcesPerNode: {limits: {nvidia.com/gpu: 2}}
steps:
  - given: {pod: all}
  - eventually: {pod: worker, where: "pod.spec.containers[0].resources.?limits.orValue({}) == {'nvidia.com/gpu': '2'}"}
    within: 1s
