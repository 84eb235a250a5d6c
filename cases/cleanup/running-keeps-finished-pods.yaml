title: cleanPodPolicy Running keeps a pod that has finished, with its log
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {print: final loss 0.01}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - always: {pod: leader, log: final loss 0.01}
    for: 3s
