title: Each node of an XGBoost job is told the tracker's address, its rank, and a worker count of one for each GPU or else each node
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2598-XGboost-runtime-trainer-v2/README.md#environment-variables
dialects: [trainjob]
exactJob: true
parameters:
  - {job: {requests: {cpu: 4}}, runtime: {}, workers: 2}
  - {job: {limits: {nvidia.com/gpu: 4}}, runtime: {limits: {nvidia.com/gpu: 1}}, workers: 8}
  - {job: null, runtime: {limits: {nvidia.com/gpu: 3}}, workers: 6}
job:
  name: boost
  roles:
    worker:
      replicas: 2
      container: {resources: "${runtime}"}
      pod: {schedulingGates: [{name: example.com/hold}]}
  fields:
    trainjob:
      runtime:spec.mlPolicy.xgboost: {}
      spec.trainer.resourcesPerNode: ${job}
steps:
  - eventually:
      pod: worker
      env: {DMLC_TRACKER_URI: boost-node-0-0.boost}
      where: >-
        env.DMLC_NUM_WORKER == '${workers}'
        && pod.spec.containers[0].?ports.orValue([]).exists(p, env.DMLC_TRACKER_PORT == string(p.containerPort))
        && pod.spec.containers[0].env.exists(e, e.name == 'DMLC_TASK_ID'
        && e.?valueFrom.?fieldRef.?fieldPath.orValue('').contains('batch.kubernetes.io/job-completion-index'))
