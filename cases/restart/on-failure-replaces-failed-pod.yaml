title: Under OnFailure, a pod that fails as a whole is replaced
level: advisory
basis: https://github.com/kubeflow/trainer/pull/2344
reproduces:
  - https://github.com/kubeflow/trainer/pull/2344
  - https://github.com/kubeflow/trainer/issues/1570
job:
  roles:
    leader: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader, phase: Running}
  # An exit would only restart the container; it takes the kubelet to fail such a pod.
  - evict: {pod: leader, by: deadline}
  - eventually: {job: Unfinished, pod: leader, phase: Running, created: 2}
    within: 20s  # a batch Job waits 10s first
