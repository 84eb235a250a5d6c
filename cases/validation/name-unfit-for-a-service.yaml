title: A job whose name cannot be a Service's is refused, or ends; it does not hang
level: extended
basis: https://github.com/kubeflow/trainer/issues/1745
reproduces: [https://github.com/kubeflow/trainer/issues/1745]
job:
  name: 1st-run
  roles:
    leader: {script: 0}
steps:
  - eventually: {job: [Rejected, Finished]}
