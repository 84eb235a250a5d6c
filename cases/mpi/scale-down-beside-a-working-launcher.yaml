title: Under runLauncherAsWorker, scaling down removes only the workers that are no longer wanted
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/elastic-horovod.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: {}
    worker: {replicas: 2}
  fields:
    mpijob-v2beta1: {spec.runLauncherAsWorker: true}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 1}
  - always: {pod: worker-0, phase: Running, created: 1}
    for: 2s
  - eventually: {pod: worker-1, phase: Gone}
