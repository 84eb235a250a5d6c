title: A job that is scaled down and suspended in one update loses all of its pods
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - patch:
      policy: {suspend: true}
      fields:
        jaxjob: {spec.jaxReplicaSpecs.Worker.replicas: 1}
        mpijob-v1: &mpi {spec.mpiReplicaSpecs.Worker.replicas: 1}
        mpijob-v2beta1: *mpi
        paddlejob: {spec.paddleReplicaSpecs.Worker.replicas: 1}
        pytorchjob: {spec.pytorchReplicaSpecs.Worker.replicas: 1}
        tfjob: {spec.tfReplicaSpecs.Worker.replicas: 1}
        xgboostjob: {spec.xgbReplicaSpecs.Worker.replicas: 1}
  - eventually: {job: Suspended, pod: all, phase: Gone}
    within: 15s
