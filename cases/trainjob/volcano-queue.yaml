title: A PodGroup is in the queue that the runtime names, until a patch of the suspended job names another
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md#create-podgroup
dialects: [trainjob]
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {}
  fields:
    trainjob:
      runtime:spec.podGroupPolicy.volcano: {}
      runtime:spec.template.metadata.annotations: {scheduling.volcano.sh/queue-name: research}
steps:
  - eventually: {object: PodGroup, apiVersion: scheduling.volcano.sh/v1beta1, where: "object.spec.?queue.orValue('') == 'research'"}
  - patch:
      fields:
        trainjob:
          spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template.metadata.annotations:
            scheduling.volcano.sh/queue-name: default
  - eventually: {object: PodGroup, apiVersion: scheduling.volcano.sh/v1beta1, where: "object.spec.queue == 'default'"}
