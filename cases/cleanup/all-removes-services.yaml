title: cleanPodPolicy All removes the replicas' Services
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/job.go
needs: [service-per-replica]
job:
  policy: {cleanPodPolicy: All}
  roles:
    leader: {}
steps:
  - given: {pod: leader, phase: Running, allOf: [{object: Service}]}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {object: Service, count: 0}
