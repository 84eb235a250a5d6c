title: Under Volcano, a job's pods join a PodGroup that asks for all of them and their resources, with their priority and topology
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md#create-podgroup
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker:
      replicas: 3
      annotations: {team: vision}
      container: {resources: {requests: {cpu: "1", memory: 1Gi}}}
      pod: {priorityClassName: system-cluster-critical, schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.torch: {}
      runtime:spec.podGroupPolicy.volcano.networkTopology: {mode: soft, highestTierAllowed: 2}
      spec.trainer.resourcesPerNode: {requests: {cpu: "2"}}
steps:
  - eventually: &group
      object: PodGroup
      apiVersion: scheduling.volcano.sh/v1beta1
      where: >-
        object.spec.minMember == 3 && object.spec.minResources == {'cpu': '6', 'memory': '3Gi'}
        && object.spec.?priorityClassName.orValue('') == 'system-cluster-critical' && object.metadata.name == job.metadata.name
        && object.spec.?networkTopology.orValue({}) == {'mode': 'soft', 'highestTierAllowed': 2}
  - eventually:
      pod: worker
      where: >-
        pod.metadata.annotations[?'scheduling.k8s.io/group-name'].orValue('') == job.metadata.name
        && 'team' in pod.metadata.annotations && !('scheduling.x-k8s.io/pod-group' in pod.metadata.labels)
  - settle: main
  - delete: {object: PodGroup}
  - eventually: *group
