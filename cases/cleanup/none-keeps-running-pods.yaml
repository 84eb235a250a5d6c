title: cleanPodPolicy None leaves running workers alone after the job ends
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
needs: [cleanPodPolicy, leader-decides]
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - always: {pod: worker, phase: Running}
    for: 3s
