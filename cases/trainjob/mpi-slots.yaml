title: A host has as many slots as the job says, or else the runtime, or else one for each GPU
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {runtime: 4, trainer: {}, resources: {}, slots: 4}
  - {runtime: 4, trainer: {numProcPerNode: 1}, resources: {limits: {nvidia.com/gpu: 2}}, slots: 1}
  - {runtime: 4, trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 2}}}, resources: {}, slots: 4}
  - {runtime: null, trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 8}}}, resources: {}, slots: 8}
  - {runtime: null, trainer: {}, resources: {limits: {nvidia.com/gpu: 2}}, slots: 2}
  - {runtime: null, trainer: {resourcesPerNode: {requests: {cpu: 6}}}, resources: {}, slots: 1}
job:
  roles:
    worker: &role {container: {resources: "${resources}"}, pod: {schedulingGates: [{name: example.com/hold}]}}
    launcher: *role
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=node].template.metadata: null
      runtime:spec.template.spec.replicatedJobs[name=launcher].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
      runtime:spec.mlPolicy.mpi: {runLauncherAsNode: true, numProcPerNode: "${runtime}"}
      spec.trainer.numNodes: 2
      spec.trainer: ${trainer}
steps:
  - eventually:
      pod: launcher
      where: >-
        env.OMPI_MCA_orte_set_default_slots == '${slots}' && configMaps.exists(c, 'hostfile' in c.data
        && split(c.data.hostfile.trim(), '\n').map(line, split(line, ' ')[1]) == ['slots=${slots}', 'slots=${slots}'])
