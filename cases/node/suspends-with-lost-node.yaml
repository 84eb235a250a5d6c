title: A job with a pod on a lost node can be suspended, which stops its other pods
level: extended
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#suspending-a-job
job:
  roles:
    worker: {replicas: 2, restartPolicy: OnFailure}
steps:
  - given: {pod: all, phase: Running}
  - node: {pod: worker-1, do: lose}
  - suspend: main
  - eventually: {job: Suspended, pod: all, phase: Active, count: 0}
