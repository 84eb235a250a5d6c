title: An MPI launcher's account may watch pods and enter its own workers, however many they become, and nothing more
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/mpi/mpijob_controller.go
dialects: [mpijob-v1]
exactJob: true
job:
  name: rights
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - eventually: {pod: leader, where: "pod.spec.serviceAccountName == 'rights-launcher'"}
  - eventually: {pod: worker, where: "!has(pod.spec.serviceAccountName) || pod.spec.serviceAccountName == 'default'"}
  - eventually: {object: ServiceAccount, where: "object.metadata.name == 'rights-launcher'"}
  - eventually:
      object: RoleBinding
      where: >-
        object.roleRef.kind == 'Role' && object.roleRef.name == 'rights-launcher'
        && object.subjects == [{'kind': 'ServiceAccount', 'name': 'rights-launcher', 'namespace': job.metadata.namespace}]
  - eventually:
      object: Role
      where: >-
        object.metadata.name == 'rights-launcher' && size(object.rules) == 2 && object.rules.all(r, r.apiGroups == [''])
        && object.rules.exists(r, r.resources == ['pods'] && size(r.verbs) == 3 && ['get', 'list', 'watch'].all(v, v in r.verbs))
        && object.rules.exists(r, r.resources == ['pods/exec'] && r.verbs == ['create']
          && has(r.resourceNames) && r.resourceNames == ['rights-worker-0', 'rights-worker-1'])
  - scale: {role: worker, replicas: 3}
  - eventually: {object: Role, where: "object.rules.exists(r, has(r.resourceNames) && 'rights-worker-2' in r.resourceNames)"}
  - eventually: {cel: "configMaps.exists(c, 'hostfile' in c.data && c.data.hostfile.contains('rights-worker-2 '))"}
