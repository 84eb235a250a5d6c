title: A patch gets the time at which it was last changed, and keeps it while other things change
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime-patches.md#the-time-field
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    trainjob:
      spec.runtimePatches:
        - {manager: example.com/same, time: "2020-01-01T00:00:00Z"}
        - {manager: example.com/changed, time: "2020-01-01T00:00:00Z"}
        - {manager: example.com/undated}
steps:
  - eventually: {cel: "job.spec.runtimePatches.all(p, has(p.time))"}
  - patch:
      fields:
        trainjob:
          spec.runtimePatches[manager=example.com/changed].trainingRuntimeSpec.template.metadata.labels: {a: b}
          spec.runtimePatches[manager=example.com/added]: {}
  - eventually:
      cel: job.spec.runtimePatches.all(p, has(p.time) && p.time.startsWith('2020') == (p.manager == 'example.com/same'))
