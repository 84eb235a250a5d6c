title: Each initializer gets its own address, variables and Secret from the job, and nothing that is meant for the trainer
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md#the-dataset-initializer-api
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker: {replicas: 2, pod: &pod {volumes: [{name: initializer, emptyDir: {}}], schedulingGates: [{name: example.com/hold}]}}
    dataset-initializer:
      env: &defaults {STORAGE_URI: "hf://runtime/default", KEPT: runtime, BOTH: runtime}
      container: {name: dataset-initializer, volumeMounts: &mounts [{name: initializer, mountPath: /workspace}], envFrom: &own [{configMapRef: {name: proxy}}]}
      pod: *pod
    model-initializer:
      env: *defaults
      container: {name: model-initializer, volumeMounts: *mounts, envFrom: *own}
      pod: *pod
  fields:
    trainjob:
      runtime:spec.template.spec.replicatedJobs[name=dataset-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}
      runtime:spec.template.spec.replicatedJobs[name=model-initializer].template.metadata.labels: {trainer.kubeflow.org/trainjob-ancestor-step: model-initializer}
      runtime:spec.mlPolicy.torch: {}
      spec.trainer: {image: example.invalid/mine:2, env: [{name: RATE, value: "0.1"}], resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}
      spec.initializer:
        dataset: {storageUri: "s3://corpus/reviews", env: [{name: BOTH, value: dataset}], secretRef: {name: dataset-account}}
        model: {storageUri: "hf://lab/small", env: [{name: BOTH, value: model}], secretRef: {name: model-account}}
steps:
  - eventually:
      pod: dataset-initializer
      env: {STORAGE_URI: "s3://corpus/reviews", KEPT: runtime, BOTH: dataset}
      where: "pod.spec.containers[0].envFrom == [{'configMapRef': {'name': 'proxy'}}, {'secretRef': {'name': 'dataset-account'}}]"
  - eventually:
      pod: model-initializer
      env: {STORAGE_URI: "hf://lab/small", KEPT: runtime, BOTH: model}
      where: "pod.spec.containers[0].envFrom == [{'configMapRef': {'name': 'proxy'}}, {'secretRef': {'name': 'model-account'}}]"
  - eventually:
      pod: all
      where: >-
        pods.size() == 4 && ['RATE' in env, 'PET_NNODES' in env, !('STORAGE_URI' in env), has(pod.spec.containers[0].resources.limits),
        pod.spec.containers[0].image == 'example.invalid/mine:2'].all(ofTheTrainer, ofTheTrainer == (group == 'node'))
