title: A job that got only some of its pods within the quota can be suspended without delay
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L229
job:
  roles:
    worker: {replicas: 5}
steps:
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: four-pods}
      spec: {hard: {pods: "4"}}
  - wait: 1s  # admission reads quotas from a cache
  - submit: main
  - given: {pod: all, phase: Running, count: 4}
  - wait: 6s  # for the operator to be refused again
  - suspend: main
  - eventually: {pod: all, phase: Gone}
    within: 30s
