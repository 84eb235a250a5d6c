title: A worker role that sets nothing gets one pod, and its Service has the framework's port beside the container's own
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L98
dialects: [tfjob, pytorchjob, xgboostjob, paddlejob, jaxjob]
exactJob: true
job:
  roles:
    worker:
      replicas: null
      container:
        ports: [{name: metrics, containerPort: 9090}]
      pod:
        containers: [{name: shipper, ports: [{name: logs, containerPort: 5140}]}]
steps:
  - eventually: {pod: worker-0, phase: Running}
  - eventually:
      pod: worker
      where: >-
        [{'TFJob': 2222, 'PyTorchJob': 23456, 'XGBoostJob': 9999, 'PaddleJob': 36543, 'JAXJob': 6666}[job.kind]].all(usual,
          pod.spec.containers[0].ports.exists(p, p.containerPort == usual)
          && services.exists(s, s.metadata.name == pod.metadata.name && has(s.spec.ports) && size(s.spec.ports) == 2
            && s.spec.ports.exists(p, p.port == usual && p.targetPort == usual)
            && s.spec.ports.exists(p, p.port == 9090 && p.name == 'metrics')))
  - eventually: {pod: worker, created: 1}
