name: volcano
dialects: [volcano-job]
processes:
  - name: controller
    crds: [installer/volcano-development.yaml]
    args:
      - --kubeconfig=${kubeconfig}
      - --leader-elect=false
      - --worker-threads=8
      - --kube-api-qps=500
      - --kube-api-burst=1000
  - name: webhook-manager
    args:
      - --kubeconfig=${kubeconfig}
      - --listen-address=${webhookHost}
      - --port=${webhookPort}
      - --webhook-url=https://${webhookHost}:${webhookPort}
      - --ca-cert-file=${certDir}/ca.crt
      - --tls-cert-file=${certDir}/tls.crt
      - --tls-private-key-file=${certDir}/tls.key
      - --enabled-admission=/jobs/mutate,/jobs/validate,/podgroups/validate,/queues/mutate,/queues/validate,/hypernodes/validate,/cronjobs/validate
      - --kube-api-qps=500
      - --kube-api-burst=1000
    webhooks:
      files: [installer/volcano-development.yaml]
      keepNames: true
  - name: scheduler
    args:
      - --kubeconfig=${kubeconfig}
      - --leader-elect=false
      - --schedule-period=200ms
    env:
      DEBUG_SOCKET_DIR: ${dir}
    creates:
      - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: default}, status: {state: Open}}
deployment: volcano-controllers
install:
  manifests: installer/volcano-development.yaml
  release: https://raw.githubusercontent.com/volcano-sh/volcano/${version}/installer/volcano-development.yaml
  args: [--worker-threads=8, --kube-api-qps=500, --kube-api-burst=1000]
