title: An MPI job that gives no node count has one launcher, and as many nodes as the runtime says
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {replicas: 3}
    launcher: {}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy: {numNodes: 3, mpi: {}}
      spec.trainer: null
steps:
  - given: {object: JobSet}
  - eventually: {object: JobSet, where: "object.spec.replicatedJobs.map(r, [r.name, r.template.spec.parallelism]) == [['node', 3], ['launcher', 1]]"}
    within: 1s
