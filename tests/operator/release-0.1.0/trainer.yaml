name: trainer
dialects: [trainjob]
needs: [jobset]
processes:
  - name: trainer
    crds: [manifests/base/crds/*.yaml]
    args:
      - --config=${dir}/config.yaml
    files:
      config.yaml: |
        apiVersion: config.trainer.kubeflow.org/v1alpha1
        kind: Configuration
        certManagement: {enable: false}
        webhook: {host: "${webhookHost}", port: ${webhookPort}}
        metrics: {bindAddress: "0"}
        health: {healthProbeBindAddress: "0"}
        clientConnection: {qps: 500, burst: 1000}
        controller:
          groupKindConcurrency: {TrainJob.trainer.kubeflow.org: 8}
    webhooks:
      files: [manifests/base/webhook/manifests.yaml]
deployment: kubeflow-trainer-controller-manager
install:
  manifests: manifests/overlays/manager
  release: https://github.com/kubeflow/trainer//manifests/overlays/manager?ref=${version}
