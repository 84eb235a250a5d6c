title: The JobSet has the job's name, and the labels, annotations and policies of the runtime's template
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true, maxRestarts: 2}
  roles:
    worker: {}
  fields:
    trainjob:
      spec.runtimeRef.apiGroup: trainer.kubeflow.org
      runtime:spec.template:
        metadata: {labels: {team: vision}, annotations: {example.com/note: kept}}
        spec:
          network: {subdomain: peers, publishNotReadyAddresses: false}
          successPolicy: {operator: Any, targetReplicatedJobs: [node]}
steps:
  - eventually:
      object: JobSet
      where: >-
        object.metadata.name == job.metadata.name && object.spec.suspend
        && object.metadata.?labels.?team.orValue('') == 'vision'
        && object.metadata.?annotations[?'example.com/note'].orValue('') == 'kept'
        && object.spec.network.?subdomain.orValue('') == 'peers' && !object.spec.network.publishNotReadyAddresses
        && object.spec.successPolicy == {'operator': 'Any', 'targetReplicatedJobs': ['node']}
        && object.spec.failurePolicy.maxRestarts == 2
        && object.metadata.ownerReferences.all(o, o.controller && o.?blockOwnerDeletion.orValue(false))
