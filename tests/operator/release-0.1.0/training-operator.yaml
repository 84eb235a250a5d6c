name: training-operator
dialects: [tfjob, pytorchjob, mpijob-v1, xgboostjob, paddlejob, jaxjob]
processes:
  - name: training-operator
    crds: [manifests/base/crds/*.yaml]
    args:
      - --metrics-bind-address=0
      - --health-probe-bind-address=0
      - --pytorch-init-container-template-file=${dir}/init-container.yaml
      - --mpi-kubectl-delivery-image=${workloadImage}
    optionalArgs:
      - --webhook-server-port=${webhookPort}
      - --controller-threads=8
      - --kube-api-qps=500
      - --kube-api-burst=1000
    # The stock init container of a PyTorch worker loops on nslookup, and busybox's fails unless every search
    # domain has the name. The workload needs no master, so this one ends at once, as it does on the scripted node.
    files: &files
      init-container.yaml: |
        - name: init-pytorch
          image: "${workloadImage}"
          imagePullPolicy: IfNotPresent
          command: [sh, -c, "true"]
          resources: {limits: {cpu: 100m, memory: 20Mi}, requests: {cpu: 50m, memory: 10Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    env:
      MY_POD_NAMESPACE: ${namespace}
    webhooks:
      files: [manifests/base/webhook/manifests.yaml]
      optional: true # they came with v1.8
    # From v1.8 no controller starts until the certificate rotator has filled this Secret and seen this file.
    objects:
      - {apiVersion: v1, kind: Secret, metadata: {name: training-operator-webhook-cert}}
    placeholders: [/tmp/k8s-webhook-server/serving-certs/tls.crt]
deployment: training-operator
install:
  manifests: manifests/overlays/standalone
  release: https://github.com/kubeflow/trainer//manifests/overlays/standalone?ref=${version}
  files: *files
  args:
    - --pytorch-init-container-template-file=${dir}/init-container.yaml
    - --mpi-kubectl-delivery-image=${workloadImage}
  optionalArgs: [--controller-threads=8, --kube-api-qps=500, --kube-api-burst=1000]
