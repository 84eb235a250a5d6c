title: A replica's Service is created again if it is deleted
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/service.go
needs: [service-per-replica]
job:
  roles:
    leader: {}
steps:
  - given: {job: Running, object: Service}
  - delete: {object: Service}
  - eventually: {object: Service}
