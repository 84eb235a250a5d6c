title: An MPIJob with two launchers, an unknown role or no image is refused, or gets no pods
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/mpi_validation.go
dialects: [mpijob-v1]
exactJob: true
job:
  roles:
    leader: {replicas: 2}
steps:
  - submit: {as: imageless, job: {name: imageless, roles: {leader: {container: {image: ""}}}}}
  - submit:
      as: helped
      job:
        name: helped
        roles:
          leader: {}
        fields:
          mpijob-v1: {spec.mpiReplicaSpecs.Helper: {replicas: 1, template: {spec: {containers: [{name: mpi, image: none}]}}}}
  - always:
      allOf:
        - {anyOf: [{job: Rejected}, {pod: all, created: 0}]}
        - {of: imageless, anyOf: [{job: Rejected}, {pod: all, created: 0}]}
        - {of: helped, anyOf: [{job: Rejected}, {pod: all, created: 0}]}
    for: 2s
