title: A job that fails because the kubelet evicted a worker has its other pods stopped
level: extended
basis: https://github.com/kubeflow/mpi-operator/issues/647
reproduces: [https://github.com/kubeflow/mpi-operator/issues/647]
needs: [cleanPodPolicy]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, phase: Running}
  - evict: {pod: worker-1, by: pressure}
  - given: {job: Failed}
  - eventually: {has: completionTime, pod: worker, phase: Active, count: 0}
