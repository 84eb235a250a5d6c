title: A job ends even if its pod exits the moment that it starts
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L151
parameters:
  - {code: 0, end: Succeeded}
  - {code: 1, end: Failed}
job:
  roles:
    leader: {script: "${code}"}
steps:
  - given: {pod: leader, phase: "${end}"}
  - eventually: {job: "${end}"}
