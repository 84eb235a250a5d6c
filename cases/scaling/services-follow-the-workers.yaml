title: Scaling adds a Service for each new worker, and removes that of each worker that goes
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/service.go
needs: [service-per-replica, scaling]
job:
  roles:
    worker: {replicas: 2, gracePeriod: 0}
steps:
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 3}
  - eventually: {object: Service, where: "object.metadata.name.contains('-worker-')", count: 3}
  - given: {pod: all, phase: Running}
  - scale: {role: worker, replicas: 1}
  - eventually:
      cel: services.map(s, s.metadata.name).filter(n, n.contains('-worker-')) == [job.metadata.name + '-worker-0']
  - eventually: {allOf: [{pod: worker-1, count: 0}, {pod: worker-2, count: 0}, {pod: worker-0, created: 1, phase: Running}]}
