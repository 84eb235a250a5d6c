title: A pod's labels give its job, role and index whatever its template says, and only the leader is marked as master
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L24
dialects: [tfjob, pytorchjob, mpijob-v1, xgboostjob, paddlejob, jaxjob]
exactJob: true
job:
  name: labelled
  roles:
    worker:
      replicas: 2
      labels: {training.kubeflow.org/job-name: copied, training.kubeflow.org/replica-type: copied}
steps:
  - eventually:
      allOf:
        - {pod: worker, labels: {training.kubeflow.org/job-name: labelled, training.kubeflow.org/replica-type: worker}}
        - {pod: worker-0, labels: {training.kubeflow.org/replica-index: "0"}}
        - {pod: worker-1, labels: {training.kubeflow.org/replica-index: "1"}}
  - eventually:
      pod: all
      where: >-
        'training.kubeflow.org/operator-name' in pod.metadata.labels
        && group.matches('^(?i)' + pod.metadata.labels['training.kubeflow.org/replica-type'] + '$')
        && (role != 'worker' || pod.metadata.name == 'labelled-worker-' + string(index))
  - eventually:
      cel: >-
        services.all(s, has(s.metadata.labels) && s.spec.selector.all(k, k in s.metadata.labels)
          && s.spec.selector['training.kubeflow.org/job-name'] == 'labelled')
  - eventually: {pod: all, selectedBy: primary, count: {max: 1}}
