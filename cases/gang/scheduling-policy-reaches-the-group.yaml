title: The minimum, queue, priority class and resources of a job's scheduling policy are its PodGroup's
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/types.go
with: volcano
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob, mpijob-v1, mpijob-v2beta1]
nodes: {count: 1, slots: 3}  # no such queue exists, so the pods wait, and the clock must run
job:
  roles:
    worker: {replicas: 3}
  fields:
    tfjob: &policy
      spec.runPolicy.schedulingPolicy: {minAvailable: 2, queue: research, priorityClass: urgent, minResources: {cpu: "7"}}
    pytorchjob: *policy
    xgboostjob: *policy
    paddlejob: *policy
    jaxjob: *policy
    mpijob-v1: *policy
    mpijob-v2beta1: *policy
steps:
  - eventually:
      object: PodGroup
      where: >-
        object.spec.minMember == 2 && object.spec.queue == 'research' &&
        object.spec.priorityClassName == 'urgent' && object.spec.minResources.cpu == '7'
