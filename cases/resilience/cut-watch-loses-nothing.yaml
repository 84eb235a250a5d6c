title: A pod that ends just as the operator's watch is cut still ends the job
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
job:
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - settle: main  # so that the cut meets the news of the exit
  - fault: {cutWatch: true, resource: child}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
    within: 20s
