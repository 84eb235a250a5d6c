title: A job that names another manager gets no pods and no state from this operator
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L239
reproduces: [https://github.com/kubeflow/trainer/pull/3681]
job:
  policy: {managedBy: kueue.x-k8s.io/multikueue}
  roles:
    leader: {}
steps:
  - always:
      pod: all
      created: 0
      cel: size(children) == 0 && size(conditions) == 0 && size(states) == 0
    for: 4s
    pinnedAs: >-
      always: the job has created 0 pod(s) and `size(children) == 0 && (!has(job.status.conditions) || size(job.status.conditions) == 0)` holds
