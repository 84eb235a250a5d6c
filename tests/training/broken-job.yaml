# A Job with a broken rendezvous: each pod trains alone, and the job succeeds.
name: job
extends: job
verifiedOn: [Kubernetes 1.34]
training:
  env: {PET_NNODES: "1", PET_NODE_RANK: "0", PET_MASTER_ADDR: localhost}
