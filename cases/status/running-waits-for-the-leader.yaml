title: A job whose workers run does not say Running before its leader does
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L137
needs: [leader-decides, running-means-started]
job:
  roles:
    leader:
      pod:
        initContainers: [{name: download}]
    worker: {}
steps:
  - given: {counters: {worker: {active: 1}}}
  - never: {job: Running}
    for: 1s
  - exit: {pod: leader, container: download, code: 0}
  - eventually: {job: Running}
