title: A policy for an exit code applies though another container of the pod ended with 0
level: advisory
basis: https://github.com/volcano-sh/volcano/issues/5452
reproduces: [https://github.com/volcano-sh/volcano/issues/5452]
dialects: [volcano-job]
exactJob: true
job:
  roles:
    worker:
      replicas: 2
      pod:
        containers: [{name: agent}]  # a kubelet lists containers by name, so this one comes first
  fields:
    volcano-job:
      spec.policies: [{exitCode: 1, action: TerminateJob}]
steps:
  - given: {job: Running, pod: all, phase: Running}
  - exit: {pod: worker-1, container: agent, code: 0}
  - exit: {pod: worker-1, code: 1}
  - eventually: {job: Failed}
