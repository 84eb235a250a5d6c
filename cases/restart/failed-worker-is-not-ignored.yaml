title: Under OnFailure, a worker that fails as a whole is replaced, or else the job ends
level: advisory
basis: https://github.com/kubeflow/mpi-operator/pull/391
job:
  roles:
    leader: {restartPolicy: OnFailure}
    worker: {restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  # An exit would only restart the container; it takes the kubelet to fail such a pod.
  - evict: {pod: worker-0, by: deadline}
  - eventually:
      anyOf: [{job: Finished}, {pod: worker-0, phase: Running, created: 2}]
    within: 20s  # a batch Job waits 10s first
