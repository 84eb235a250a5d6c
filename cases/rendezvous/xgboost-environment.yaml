title: Every XGBoost pod knows the master's port, and the workers' addresses and port
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/xgboost/xgboost.go
dialects: [xgboostjob]
exactJob: true
job:
  name: boost
  roles:
    leader:
      container:
        ports: [{name: metrics, containerPort: 9090}, {name: xgboostjob-port, containerPort: 9100}]
    worker:
      replicas: 2
      container:
        ports: [{name: xgboostjob-port, containerPort: 9200}]
steps:
  - submit: {as: pair, job: {name: pair, roles: {leader: {}, worker: {}}}}
  - eventually:
      pod: all
      env:
        MASTER_ADDR: boost-master-0
        MASTER_PORT: "9100"
        WORKER_ADDRS: boost-worker-0,boost-worker-1
        WORKER_PORT: "9200"
        PYTHONUNBUFFERED: "1"
  - eventually: {of: pair, pod: all, env: {WORKER_ADDRS: pair-worker-0, WORKER_PORT: "9999", WORLD_SIZE: "2"}}
