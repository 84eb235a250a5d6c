title: A job may not set a variable that its runtime's policy sets
level: extended
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/constants/constants.go
dialects: [trainjob]
exactJob: true
parameters:
  - {policy: torch, variable: PET_NNODES}
  - {policy: torch, variable: PET_NPROC_PER_NODE}
  - {policy: torch, variable: PET_NODE_RANK}
  - {policy: torch, variable: PET_MASTER_ADDR}
  - {policy: torch, variable: PET_MASTER_PORT}
  - {policy: xgboost, variable: DMLC_TRACKER_URI}
  - {policy: xgboost, variable: DMLC_TRACKER_PORT}
  - {policy: xgboost, variable: DMLC_TASK_ID}
  - {policy: xgboost, variable: DMLC_NUM_WORKER}
  - {policy: mpi, variable: OMPI_MCA_orte_default_hostfile}
  - {policy: mpi, variable: OMPI_MCA_plm_rsh_args}
  - {policy: mpi, variable: OMPI_MCA_orte_keep_fqdn_hostnames}
  - {policy: mpi, variable: OMPI_MCA_orte_set_default_slots}
job:
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.mlPolicy.${policy}: {}
      spec.trainer.env: [{name: MINE, value: "1"}, {name: "${variable}", value: "1"}]
steps:
  - submit: main
    expect: rejected
  - eventually: {job: Rejected, refusal: "${variable}"}
