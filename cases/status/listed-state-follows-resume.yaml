title: The State that `kubectl get` shows for a resumed job is no longer Suspended
level: advisory
basis: https://github.com/kubeflow/trainer/issues/3666
reproduces: [https://github.com/kubeflow/trainer/issues/3666]
# These CRDs print the type of the last condition, whether it is true or false.
dialects: [trainjob, tfjob, pytorchjob, mpijob-v1, xgboostjob, paddlejob, jaxjob]
job:
  policy: {suspend: true}
  roles:
    leader: {}
steps:
  - given: {job: Suspended}
  - resume: main
  - given: {pod: all, phase: Running}
  - eventually:
      cel: >-
        !has(job.status.conditions) || job.status.conditions[size(job.status.conditions) - 1].type != 'Suspended'
    within: 6s
