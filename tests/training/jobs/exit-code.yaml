apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: exit-code}
spec:
  pytorchReplicaSpecs:
    Master: &role
      replicas: 1
      restartPolicy: ExitCode
      template:
        spec:
          containers: [{name: pytorch, image: example.org/train:1}]
    Worker: *role
