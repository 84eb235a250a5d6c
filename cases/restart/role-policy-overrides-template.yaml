title: A role's restart policy overrides the one in its pod template
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L104
needs: [kubeflow]
job:
  roles:
    leader:
      restartPolicy: Never
      pod: {restartPolicy: OnFailure}
steps:
  - given: {pod: leader}
  - always: {pod: leader, restartPolicy: Never}
    for: 1s
