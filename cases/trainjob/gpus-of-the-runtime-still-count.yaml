title: A job that sets only its CPUs keeps the runtime's GPUs, and gets a process for each
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
dialects: [trainjob]
exactJob: true
parameters:
  - {policy: torch, variable: PET_NPROC_PER_NODE, processes: "auto|2"}
  - {policy: xgboost, variable: DMLC_NUM_WORKER, processes: "2"}
job:
  roles:
    worker:
      container: {resources: {limits: {nvidia.com/gpu: 2}}}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.${policy}: {}
      spec.trainer.resourcesPerNode: {requests: {cpu: 8}}
steps:
  - given: {pod: worker, where: "'nvidia.com/gpu' in pod.spec.containers[0].resources.limits"}
  - eventually: {pod: worker, where: "env.?${variable}.orValue('').matches('^(${processes})$')"}
    within: 1s
