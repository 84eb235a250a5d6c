# Shaped like a job from production: GPUs, placement, storage, credentials, a native sidecar and policies of its own.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: finetune
  namespace: research
  labels: {team: language}
  annotations: {example.org/cost-centre: "4711"}
spec:
  runPolicy:
    ttlSecondsAfterFinished: 0
    backoffLimit: 4
    cleanPodPolicy: All
    schedulingPolicy: {minAvailable: 9, queue: research}
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      restartPolicy: OnFailure
      template: &pod
        metadata:
          labels: {app: finetune}
        spec:
          serviceAccountName: trainer
          priorityClassName: high
          runtimeClassName: nvidia
          hostNetwork: yes
          nodeSelector: {example.org/pool: h100}
          tolerations: [{key: nvidia.com/gpu, operator: Exists}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: kubernetes.io/hostname, namespaceSelector: {}, labelSelector: {matchLabels: {app: finetune}}}
          securityContext: {runAsUser: 0, fsGroup: 2000}
          initContainers:
            - name: download
              image: example.org/download:1
              envFrom: [{secretRef: {name: bucket}}]
            - name: metrics
              image: example.org/metrics:1
              restartPolicy: Always
              startupProbe: {httpGet: {port: 9090}}
          containers:
            - name: pytorch
              image: example.org/train:1
              command: [torchrun, train.py]
              env:
                - {name: NCCL_DEBUG, value: INFO}
                - {name: HUB_TOKEN, valueFrom: {secretKeyRef: {name: hub, key: token}}}
              resources:
                limits: {nvidia.com/gpu: 8, cpu: 96, memory: 900Gi}
              securityContext: {capabilities: {add: [IPC_LOCK]}}
              volumeMounts:
                - {name: shm, mountPath: /dev/shm}
                - {name: checkpoints, mountPath: /checkpoints}
                - {name: settings, mountPath: /settings}
          volumes:
            - {name: shm, emptyDir: {medium: Memory}}
            - {name: checkpoints, persistentVolumeClaim: {claimName: checkpoints}}
            - {name: settings, configMap: {name: settings, defaultMode: 0444}}
    Worker:
      replicas: 8
      restartPolicy: OnFailure
      template: *pod
