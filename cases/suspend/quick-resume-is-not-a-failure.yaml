title: A job that is resumed while its pods are still stopping starts again, and does not fail
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  roles:
    worker: {onTerm: ignore, gracePeriod: 18}
steps:
  - given: {pod: all, phase: Running}
  - suspend: main
  - given: {pod: worker, phase: Terminating}  # some APIs say Suspended only once it has gone
  - settle: main  # so that the operator knows that the pod is stopping
  - resume: main
  - never: {job: Failed}
    for: 5s
  - given: {pod: worker, phase: Terminating}  # or a slow operator would pass by not looking in time
  - eventually: {job: Unfinished, pod: worker, phase: Running, created: {min: 2}}
    within: 25s
