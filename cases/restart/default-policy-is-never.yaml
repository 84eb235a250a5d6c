title: A role with no restart policy gets Never, as the API's text says
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L109
reproduces: [https://github.com/kubeflow/trainer/issues/2127]
needs: [never-by-default]
job:
  roles:
    leader: {restartPolicy: null}
steps:
  - given: {pod: leader}
  - always: {pod: leader, restartPolicy: Never}
    for: 1s
