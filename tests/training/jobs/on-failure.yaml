apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: on-failure}
spec:
  runPolicy: {backoffLimit: 6}
  pytorchReplicaSpecs:
    Master: &role
      replicas: 1
      restartPolicy: OnFailure
      template:
        spec:
          containers: [{name: pytorch, image: example.org/train:1}]
    Worker: *role
