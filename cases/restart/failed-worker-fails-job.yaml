title: Under Never, one failed worker fails the job while another still runs
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L159
needs: [worker-failure-fails-job]
job:
  roles:
    worker: {replicas: 2, restartPolicy: Never}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Failed}
