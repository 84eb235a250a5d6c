title: MASTER_ADDR and MASTER_PORT lead every worker to the leader's Service
level: extended
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/envvar.go
dialects: [pytorchjob, xgboostjob]
job:
  roles:
    leader: {}
    worker: {}
steps:
  - given: {pod: all}
  - eventually:
      pod: worker
      where: >-
        'MASTER_ADDR' in env && 'MASTER_PORT' in env && services.exists(s, s.metadata.name == env.MASTER_ADDR
          && s.metadata.name.endsWith('-master-0') && s.spec.ports.exists(p, p.port == int(env.MASTER_PORT)))
