title: An elastic job succeeds when any one of its workers does
level: extended
basis: https://github.com/kubeflow/trainer/issues/1751
reproduces: [https://github.com/kubeflow/trainer/issues/1751]
dialects: [pytorchjob]
needs: [workers-alone]
job:
  roles:
    worker: {replicas: 2}
  fields:
    pytorchjob:
      spec.elasticPolicy: {minReplicas: 1, maxReplicas: 2, rdzvBackend: c10d}
steps:
  - given: {pod: all, phase: Running}
  - exit: {pod: worker-1, code: 0}
  - eventually: {job: Succeeded}
