title: A job that is over its quota says so in its status, and not only in an event
level: advisory
basis: https://github.com/kubeflow/trainer/issues/3671
reproduces:
  - https://github.com/kubeflow/trainer/issues/3671
  - https://github.com/kubernetes/kubernetes/issues/90124
# Not jobset: the quota on JobSets, which is what stops a TrainJob, would refuse the job itself.
dialects: [job, tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob, mpijob-v1, mpijob-v2beta1, trainjob, volcano-job]
job:
  roles:
    leader: {}
steps:
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: nothing-fits}
      spec: {hard: {pods: "0", count/jobsets.jobset.x-k8s.io: "0"}}
  - wait: 1s  # admission reads quotas from a cache
  - submit: main
  - eventually:
      cel: >-
        has(job.status.conditions) && job.status.conditions.exists(c, has(c.message) && c.message.contains('quota'))
    within: 6s
