name: jobset
dialects: [jobset]
processes:
  - name: jobset
    crds: [config/components/crd/bases/*.yaml]
    args:
      - --config=${dir}/config.yaml
      - --metrics-bind-address=0
      - --health-probe-bind-address=0
      - --leader-elect=false
    files:
      config.yaml: |
        apiVersion: config.jobset.x-k8s.io/v1alpha1
        kind: Configuration
        internalCertManagement: {enable: false}
        webhook: {host: "${webhookHost}", port: ${webhookPort}, certDir: "${certDir}"}
    webhooks:
      files: [config/components/webhook/manifests.yaml]
      podLabel: jobset.sigs.k8s.io/jobset-name # upstream adds this selector with a kustomize patch
deployment: jobset-controller-manager
container: manager
install:
  manifests: config/default
  release: https://github.com/kubernetes-sigs/jobset/releases/download/${version}/manifests.yaml
