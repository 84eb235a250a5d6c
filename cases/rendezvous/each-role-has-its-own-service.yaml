title: A leader and a worker of the same index have separate Services, and only the leader is the primary pod
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L27
needs: [service-per-replica]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all}
  - eventually:
      pod: all
      where: >-
        services.filter(s, s.spec.selector.all(k, k in pod.metadata.labels && pod.metadata.labels[k] == s.spec.selector[k]))
          .map(s, s.metadata.name) == [pod.metadata.name]
  - eventually: {allOf: [{pod: leader, selectedBy: primary}, {pod: all, selectedBy: primary, count: 1}]}
  - eventually:
      cel: >-
        (pods + services).all(o, o.metadata.ownerReferences.exists(r, r.kind == job.kind && r.apiVersion == job.apiVersion
          && r.name == job.metadata.name && has(r.blockOwnerDeletion) && r.blockOwnerDeletion))
