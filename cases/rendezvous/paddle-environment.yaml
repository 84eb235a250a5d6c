title: Paddle's pods meet at the master, or without one at worker 0, which itself listens on its own address
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/paddlepaddle/envvar.go
dialects: [paddlejob]
exactJob: true
job:
  name: servers
  roles:
    leader:
      container:
        ports: [{name: metrics, containerPort: 9090}, {name: master, containerPort: 9100}]
    worker: {replicas: 2}
steps:
  - submit: {as: collective, job: {name: collective, roles: {worker: {replicas: 2}}}}
  - eventually: {pod: all, env: {PADDLE_JOB_ID: servers, PADDLE_NNODES: "3", PYTHONUNBUFFERED: "1"}}
  - eventually:
      pod: worker
      env: {PADDLE_MASTER: "servers-master-0:9100", PADDLE_TRAINER_NUM: "1"}
      where: "!('PADDLE_SERVER_NUM' in env)"
  - eventually:
      pod: leader
      env: {PADDLE_SERVER_NUM: "1"}
      where: >-
        !('PADDLE_TRAINER_NUM' in env) && pod.spec.containers[0].env.exists(e, has(e.valueFrom)
          && e.valueFrom.fieldRef.fieldPath == 'status.podIP' && env.PADDLE_MASTER == '$(' + e.name + '):9100')
  - eventually: {of: collective, pod: worker-1, env: {PADDLE_MASTER: "collective-worker-0:36543", PADDLE_NNODES: "2"}}
  - eventually:
      of: collective
      pod: worker-0
      where: >-
        pod.spec.containers[0].env.exists(e, has(e.valueFrom)
          && e.valueFrom.fieldRef.fieldPath == 'status.podIP' && env.PADDLE_MASTER == '$(' + e.name + '):36543')
