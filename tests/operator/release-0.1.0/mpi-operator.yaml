name: mpi-operator
dialects: [mpijob-v2beta1]
processes:
  - name: mpi-operator
    crds: [manifests/base/kubeflow.org_*.yaml]
    args:
      - --lock-namespace=${namespace}
      - --threadiness=8
      - --kube-api-qps=500
      - --kube-api-burst=1000
    optionalArgs: &queue [--controller-queue-rate-limit=500, --controller-queue-burst=1000]
    env:
      KUBEFLOW_NAMESPACE: "" # or it would watch that namespace only
    fixedPorts: [8080]
    lease: mpi-operator
deployment: mpi-operator
install:
  manifests: manifests/overlays/standalone
  release: https://github.com/kubeflow/mpi-operator//manifests/overlays/standalone?ref=${version}
  args: [--threadiness=8, --kube-api-qps=500, --kube-api-burst=1000]
  optionalArgs: *queue
