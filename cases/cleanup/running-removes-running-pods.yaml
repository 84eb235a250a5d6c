title: cleanPodPolicy Running removes the workers that still run when the job succeeds
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L197
reproduces: [https://github.com/kubeflow/trainer/issues/1546]
needs: [cleanPodPolicy, leader-decides]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {pod: worker, count: 0}
