title: A job's runtime, trainer, initializer and deadline, and all of a patch but placement and metadata, are fixed even while it is suspended
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true, activeDeadlineSeconds: 3600}
  roles:
    worker: {pod: {initContainers: [{name: download}]}}
  fields:
    trainjob:
      spec.initializer: {}
      spec.runtimePatches[manager=training-conformance/case].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template.spec:
        serviceAccountName: default
        terminationGracePeriodSeconds: 5
        securityContext: {fsGroup: 1}
        imagePullSecrets: [{name: first}]
        volumes: [{name: first, emptyDir: {}}]
        initContainers: [{name: download}]
        containers: [{name: node}]
steps:
  - given: {job: Suspended}
  - patch: {fields: {trainjob: {spec.runtimeRef.name: other}}}
    expect: rejected
  - eventually: &immutable {patch: rejected, refusal: immutable}
  - patch: {fields: {trainjob: {spec.trainer.numNodes: 2}}}
    expect: rejected
  - patch: {fields: {trainjob: {spec.trainer.image: example.invalid/other:1}}}
    expect: rejected
  - patch: {fields: {trainjob: {spec.initializer.model.storageUri: "hf://lab/other"}}}
    expect: rejected
  - eventually: *immutable
  - patch: {policy: {activeDeadlineSeconds: 7200}}
    expect: rejected
  - patch: {roles: {worker: {pod: {serviceAccountName: other}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {terminationGracePeriodSeconds: 6}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {securityContext: {fsGroup: 2}}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {imagePullSecrets: [{name: second}]}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {volumes: [{name: second, emptyDir: {}}]}}}}
    expect: rejected
  - patch: {roles: {worker: {pod: {initContainers: [{name: download, securityContext: {runAsUser: 2}}]}}}}
    expect: rejected
  - patch: {roles: {worker: {container: {securityContext: {runAsUser: 2}}}}}
    expect: rejected
  - eventually: *immutable
