title: Pods carry their job, role and index, whatever the template says, and only the launcher is kept from the GPUs
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/v2beta1/constants.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: labelled
  roles:
    leader: &role
      labels: {team: vision, training.kubeflow.org/job-role: mine}
      annotations: {note: kept}
      env: {EPOCHS: "9"}
    worker: {<<: *role, replicas: 2}
steps:
  - eventually:
      pod: all
      labels:
        training.kubeflow.org/operator-name: mpi-operator
        training.kubeflow.org/job-name: labelled
        team: vision
      env: {EPOCHS: "9"}
      where: has(pod.metadata.annotations) && 'note' in pod.metadata.annotations
  - eventually:
      pod: leader
      labels: {training.kubeflow.org/job-role: launcher}
      env: {K_MPI_JOB_ROLE: launcher, NVIDIA_VISIBLE_DEVICES: "", NVIDIA_DRIVER_CAPABILITIES: ""}
      where: "!('training.kubeflow.org/replica-index' in pod.metadata.labels)"
  - eventually:
      pod: worker
      labels: {training.kubeflow.org/job-role: worker}
      env: {K_MPI_JOB_ROLE: worker}
      where: pod.metadata.name == 'labelled-worker-' + string(index) && !env.exists(name, name.startsWith('NVIDIA'))
  - eventually: {pod: worker-1, labels: {training.kubeflow.org/replica-index: "1"}}
  - eventually:
      object: Job
      where: &labelled >-
        has(object.metadata.labels) && 'app' in object.metadata.labels && object.metadata.labels.app == 'labelled'
  - eventually: {object: Service, where: *labelled}
  - eventually: {object: ConfigMap, where: *labelled}
