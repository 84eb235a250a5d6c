title: A tool such as Katib can find the primary pod by label and read its log, after success and after failure
level: extended
basis: https://github.com/kubeflow/katib/blob/33c8ff4e5/pkg/ui/v1beta1/backend.go#L720
parameters:
  - {code: 0, end: Succeeded}
  - {code: 1, end: Failed}
job:
  policy: {cleanPodPolicy: None}
  roles:
    leader: {print: accuracy=0.97}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: "${code}"}
  - given: {job: "${end}"}
  - always:
      allOf:
        - {pod: all, selectedBy: primary, count: 1}
        - {pod: leader, selectedBy: primary, log: accuracy=0.97}
    for: 3s
