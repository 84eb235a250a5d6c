title: Under Coscheduling, a job's pods join a PodGroup that asks for all of them, their resources, and the policy's timeout
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-podgrouppolicy-api
dialects: [trainjob]
exactJob: true
parameters: [{given: null, timeout: 60}, {given: 100, timeout: 100}]
job:
  roles:
    worker:
      replicas: 2
      labels: {team: vision}
      container: {resources: {requests: {cpu: "1", memory: 1Gi}}}
      pod: &held {schedulingGates: [{name: example.com/hold}]}
    launcher: {pod: *held}
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi.runLauncherAsNode: true
      runtime:spec.podGroupPolicy.coscheduling: {scheduleTimeoutSeconds: "${given}"}
      spec.trainer: {numNodes: 3, resourcesPerNode: {requests: {cpu: "2"}}}
steps:
  - eventually: &group
      object: PodGroup
      apiVersion: scheduling.x-k8s.io/v1alpha1
      where: >-
        object.spec.minMember == 3 && object.spec.minResources == {'cpu': '6', 'memory': '2Gi'}
        && object.spec.scheduleTimeoutSeconds == ${timeout} && object.metadata.name == job.metadata.name
  - eventually:
      pod: all
      where: >-
        pod.metadata.labels[?'scheduling.x-k8s.io/pod-group'].orValue('') == job.metadata.name
        && ('team' in pod.metadata.labels) == (group == 'node') && !('scheduling.k8s.io/group-name' in pod.metadata.annotations)
  - settle: main
  - delete: {object: PodGroup}
  - eventually: *group
