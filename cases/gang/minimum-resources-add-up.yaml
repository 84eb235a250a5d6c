title: The PodGroup's minimum resources are those of all the job's workers
level: extended
basis: https://github.com/volcano-sh/volcano/blob/v1.15.1/staging/src/volcano.sh/apis/pkg/apis/scheduling/v1beta1/types.go
with: gang
nodes: {slots: 3}
job:
  roles:
    worker: {replicas: 3}
steps:
  - eventually:
      object: PodGroup
      where: >-
        has(object.spec.minResources) &&
        object.spec.minResources.exists(name, name.startsWith('training-conformance/') && object.spec.minResources[name] == '3')
