title: A TFJob's role written in lower case is that role
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/tensorflow_defaults.go
dialects: [tfjob]
exactJob: true
job:
  roles:
    worker: {}
  fields:
    tfjob:
      spec.tfReplicaSpecs.chief:
        template: {spec: {schedulerName: nobody, containers: [{name: tensorflow, image: none}]}}
steps:
  - eventually:
      cel: >-
        pods.filter(p, 'training.kubeflow.org/job-role' in p.metadata.labels).map(p, p.metadata.name)
          == [job.metadata.name + '-chief-0']
  - eventually: {cel: "has(job.status.replicaStatuses) && 'Chief' in job.status.replicaStatuses"}
