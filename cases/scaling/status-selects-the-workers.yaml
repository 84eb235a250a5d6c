title: The selector in the status, which an autoscaler reads, names the job and its workers
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_types.go#L53
reproduces: [https://github.com/kubeflow/trainer/issues/1645]
dialects: [pytorchjob, paddlejob, jaxjob]
job:
  roles:
    worker: {replicas: 2}
steps:
  - given: {pod: all, counters: {worker: {active: 2}}}
  - eventually:
      pod: worker
      where: >-
        has(job.status.replicaStatuses.Worker.selector) && [split(job.status.replicaStatuses.Worker.selector, ',')].all(terms,
          'training.kubeflow.org/replica-type=worker' in terms && ('training.kubeflow.org/job-name=' + job.metadata.name) in terms
          && terms.all(t, pod.metadata.labels.exists(k, t == k + '=' + pod.metadata.labels[k])))
