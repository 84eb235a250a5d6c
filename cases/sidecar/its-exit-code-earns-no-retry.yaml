title: Under ExitCode, a permanent code of the main container fails the job, whatever a sidecar's code is
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go
job:
  roles:
    leader:
      restartPolicy: ExitCode
      pod:
        containers: [{name: shipper}]
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 1}
  - exit: {pod: leader, container: shipper, code: 137}
  - eventually: {job: Failed, pod: leader, created: 1}
