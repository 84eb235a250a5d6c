title: A patch is refused if it names a Job or a container that the runtime does not have
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {target: absent, spec: {nodeSelector: {a: b}}}
  - {target: node, spec: {containers: [{name: absent}]}}
  - {target: node, spec: {initContainers: [{name: absent}]}}
job:
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    trainjob:
      spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template.spec.replicatedJobs:
        - {name: "${target}", template: {spec: {template: {spec: "${spec}"}}}}
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: runtimePatches}
