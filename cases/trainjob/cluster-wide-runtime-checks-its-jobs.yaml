title: A job is checked against the policy of a cluster-wide runtime too
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/extension-framework.md
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    trainjob:
      spec.runtimeRef: {name: shared, kind: ClusterTrainingRuntime}
      spec.trainer.env: [{name: PET_NNODES, value: "2"}]
steps:
  - apply:
      apiVersion: trainer.kubeflow.org/v1alpha1
      kind: ClusterTrainingRuntime
      metadata: {name: shared}
      spec:
        mlPolicy: {torch: {}}
        template:
          spec:
            replicatedJobs:
              - name: node
                template:
                  metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
                  spec: {template: {spec: {containers: [{name: node, image: example.invalid/theirs:1}]}}}
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: PET_NNODES}
