title: An MPIJob does not overwrite or use a ConfigMap or a Role that has the name it wants and is not its own
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/mpi/mpijob.go
dialects: [mpijob-v1]
exactJob: true
job:
  name: taken
  roles:
    leader: {}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: taken-config}, data: {owner: somebody}}
  - apply: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: other-launcher}}
  - submit: main
  - submit: {as: other, job: {name: other, roles: {leader: {}}}}
  - always:
      allOf:
        - {object: ConfigMap, name: taken-config, where: "object.data == {'owner': 'somebody'}"}
        - {pod: all, created: 0}
        - {of: other, pod: all, created: 0}
    for: 2s
