title: A job's patches cannot change while it runs
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#mutability-constraints
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {}
steps:
  - given: {pod: worker, phase: Running}
  - patch: {roles: {worker: {pod: {nodeSelector: {example.com/zone: a}}}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: runtimePatches}
  - given: {object: JobSet, where: "object.?status.?replicatedJobsStatus.orValue([]).exists(r, r.active == 1)"}
  - settle: main
  - patch: {policy: {suspend: true}, roles: {worker: {pod: {nodeSelector: {example.com/zone: b}}}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: active}
