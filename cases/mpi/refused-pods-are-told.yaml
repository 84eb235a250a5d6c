title: A worker or a launcher that the API server refuses gives the job a warning with the cause
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/controller/mpi_job_controller.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: bad-worker
  roles:
    worker: &invalid
      pod: {dnsPolicy: Somehow}
steps:
  - submit: {as: launcher, job: {name: bad-launcher, roles: {leader: *invalid}}}
  - eventually: &told
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.message.contains('dnsPolicy')"}
    within: 60s  # an operator sends its events late when it is busy
  - eventually: {<<: *told, of: launcher}
    within: 60s
