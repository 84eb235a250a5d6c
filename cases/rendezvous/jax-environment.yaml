title: Every JAX process knows the coordinator, the number of processes, and which one it is
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/jax/envvar.go
dialects: [jaxjob]
exactJob: true
job:
  name: spmd
  roles:
    worker:
      replicas: 3
      container:
        ports: [{name: metrics, containerPort: 9090}, {name: jaxjob-port, containerPort: 9100}]
steps:
  - given: {pod: all}
  - eventually:
      pod: all
      env: {COORDINATOR_ADDRESS: spmd-worker-0, COORDINATOR_PORT: "9100", NUM_PROCESSES: "3", PYTHONUNBUFFERED: "1"}
      where: "'PROCESS_ID' in env && env.PROCESS_ID == string(index)"
