title: With the launcher as a node, all nodes get the job's variables and resources, and only the launcher its command
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: &role {container: {command: [sshd]}, pod: {schedulingGates: [{name: example.com/hold}]}}
    launcher: *role
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi.runLauncherAsNode: true
      spec.trainer:
        numNodes: 2
        command: [mpirun, train]
        env: [{name: RATE, value: "0.1"}]
        resourcesPerNode: {limits: {nvidia.com/gpu: 2}}
steps:
  - eventually:
      pod: all
      env: {RATE: "0.1"}
      where: >-
        pod.spec.containers[0].resources.?limits.orValue({}) == {'nvidia.com/gpu': '2'}
        && pod.spec.containers[0].command == (group == 'launcher' ? ['mpirun', 'train'] : ['sshd'])
