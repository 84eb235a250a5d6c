apiVersion: batch/v1
kind: Job
metadata: {name: sweep, labels: {team: vision}}
spec:
  completionMode: Indexed
  parallelism: 16
  completions: 64
  backoffLimitPerIndex: 2
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: sweeper
      nodeSelector: {example.org/pool: gpu}
      initContainers:
        - {name: unpack, image: example.org/unpack:1, env: [{name: PATH, value: /opt/tools}]}
        - {name: proxy, image: example.org/proxy:1, restartPolicy: Always}
      containers:
        - name: train
          image: example.org/train:1
          envFrom: [{configMapRef: {name: sweep}}, {secretRef: {name: tracker}}]
          resources: {limits: {nvidia.com/gpu: 1}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, nfs: {server: files.example.org, path: /data}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sweep}
data: {RATE: "0.1"}
