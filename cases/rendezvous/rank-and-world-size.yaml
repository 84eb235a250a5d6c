title: The leader has RANK 0, the workers follow it, and WORLD_SIZE counts them all
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/envvar.go
needs: [rank-and-world-size]
job:
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - given: {pod: all}
  - always:
      allOf:
        - {pod: leader, env: {RANK: "0", WORLD_SIZE: "3"}}
        - {pod: worker-0, env: {RANK: "1", WORLD_SIZE: "3"}}
        - {pod: worker-1, env: {RANK: "2", WORLD_SIZE: "3"}}
    for: 1s
