title: A job that names no kind of runtime gets the cluster-wide one, and keeps it as it was when that is changed
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {replicas: 2}
  fields:
    trainjob:
      spec.runtimeRef: {name: shared, kind: null}
steps:
  - apply:
      apiVersion: trainer.kubeflow.org/v1alpha1
      kind: ClusterTrainingRuntime
      metadata: {name: shared}
      spec:
        mlPolicy: {torch: {}}
        template:
          metadata: {labels: {edition: first}}
          spec:
            replicatedJobs:
              - name: node
                template:
                  metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
                  spec: {template: {spec: {containers: [{name: node, image: example.invalid/theirs:1}]}}}
  - submit: main
  - eventually:
      object: JobSet
      where: >-
        object.spec.replicatedJobs[0].template.spec.template.spec.containers.exists(c, c.image == 'example.invalid/theirs:1'
        && c.?env.orValue([]).exists(e, e.name == 'PET_NNODES' && e.value == '2'))
  - patch: {object: ClusterTrainingRuntime, name: shared, merge: {spec: {template: {metadata: {labels: {edition: second}}}}}}
  - settle: main
  - patch: {roles: {worker: {labels: {round: next}}}}
  - eventually:
      object: JobSet
      where: object.metadata.labels.edition == 'first' && object.spec.replicatedJobs[0].template.spec.template.?metadata.?labels.?round.hasValue()
