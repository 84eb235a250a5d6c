title: A Flux job that gives no node count has the runtime's
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainingruntime_types.go
reproduces: [https://github.com/kubeflow/trainer/issues/3667]
dialects: [trainjob]
exactJob: true
job:
  name: flux
  policy: {suspend: true}
  roles:
    worker: {replicas: null}
  fields:
    trainjob:
      runtime:spec.mlPolicy: {numNodes: 2, flux: {}}
      spec.trainer.command: [simulate]
steps:
  - eventually: {object: ConfigMap, where: "'init.sh' in object.data && object.data['init.sh'].contains('flux-node-0-[0-1]')"}
