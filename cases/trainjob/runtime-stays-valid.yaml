title: A change that would make a runtime invalid is refused
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/docs/operator-guides/runtime.md#skipping-webhook-validation
reproduces: [https://github.com/kubeflow/trainer/issues/3686]
dialects: [trainjob]
exactJob: true
parameters: [{kind: ClusterTrainingRuntime}, {kind: TrainingRuntime}]
job:
  policy: {suspend: true}
  roles:
    worker: {}
steps:
  - apply:
      apiVersion: trainer.kubeflow.org/v1alpha1
      kind: ${kind}
      metadata: {name: shared}
      spec:
        template:
          spec:
            replicatedJobs:
              - &node
                name: node
                template:
                  metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
                  spec: {template: {spec: {containers: [{name: node, image: example.invalid/theirs:1}]}}}
  - patch: {object: "${kind}", name: shared, merge: {spec: {template: {spec: {replicatedJobs: [{<<: *node, replicas: 2}]}}}}}
    expect: rejected
  - eventually: {patch: rejected, refusal: replicas}
