title: An MPI job is refused if it names an implementation other than OpenMPI, or needs a launcher that its runtime lacks
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {mpi: {mpiImplementation: Intel}, says: mpiImplementation}
  - {mpi: {runLauncherAsNode: true}, says: numNodes}
job:
  roles:
    worker: {replicas: 2}
  fields:
    trainjob:
      runtime:spec.mlPolicy.mpi: ${mpi}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${says}"}
