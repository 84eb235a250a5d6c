title: Each replica has a headless Service that bears its pod's name and selects that pod alone
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/service.go
needs: [service-per-replica]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - eventually:
      cel: >-
        pods.all(p, services.exists(s, s.metadata.name == p.metadata.name && s.spec.clusterIP == 'None'
          && pods.filter(q, s.spec.selector.all(k, k in q.metadata.labels && q.metadata.labels[k] == s.spec.selector[k]))
               .map(q, q.metadata.name) == [p.metadata.name]))
