title: A job that is past its deadline loses its pods although the first attempt to remove them is refused
level: core
basis: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md#job-termination-and-cleanup
reproduces:
  - https://github.com/kubeflow/trainer/issues/3994
  - https://github.com/kubeflow/trainer/issues/3833
# Some APIs leave the deadline to a batch Job, whose controller no fault can reach.
needs: [enforces-deadline-itself]
job:
  policy: {activeDeadlineSeconds: 8, cleanPodPolicy: Running}
  roles:
    leader: {}
steps:
  - given: {pod: all, phase: Running}
  - fault: {reject: delete, resource: child, status: 500}
  - wait: 8s
  - touch: main  # some operators look at the deadline only when woken
  - eventually: {job: Failed, pod: all, phase: Active, count: 0}
