title: Each field of a pod that a patch may set reaches the pods of the Job that it names, beside what the runtime has
level: core
basis: https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go
dialects: [trainjob]
exactJob: true
job:
  roles:
    worker:
      pod:
        nodeSelector: {example.com/pool: shared}
        initContainers: [{name: download}]
        containers: [{name: shipper, env: [{name: KEPT, value: runtime}]}]
    helper: {pod: {schedulingGates: [{name: example.com/hold}]}}
  fields:
    trainjob:
      spec.runtimePatches[manager=example.com/user].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template.spec:
        serviceAccountName: trainee
        terminationGracePeriodSeconds: 0
        schedulingGates: [{name: example.com/hold}]
        imagePullSecrets: [{name: registry}]
        securityContext: {fsGroup: 2000}
        nodeSelector: {example.com/zone: a}
        tolerations: [{key: example.com/spot, operator: Exists}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: example.com/rack, operator: Exists}]}]
        volumes: [{name: data, emptyDir: {}}]
        initContainers: [{name: download, env: [{name: ADDED, value: patch}], volumeMounts: &data [{name: data, mountPath: /data}]}]
        containers:
          - {name: shipper, env: [{name: ADDED, value: patch}]}
          - {name: node, volumeMounts: *data, securityContext: {readOnlyRootFilesystem: true}}
steps:
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: trainee}}
  - submit: main
  - eventually:
      pod: worker
      where: >-
        pod.spec.serviceAccountName == 'trainee' && pod.spec.terminationGracePeriodSeconds == 0
        && has(pod.spec.schedulingGates) && has(pod.spec.affinity) && has(pod.spec.imagePullSecrets)
        && pod.spec.securityContext.?fsGroup.orValue(0) == 2000 && pod.spec.securityContext.runAsNonRoot
        && pod.spec.nodeSelector == {'example.com/pool': 'shared', 'example.com/zone': 'a'}
        && pod.spec.tolerations.exists(t, t.?key.orValue('') == 'example.com/spot')
        && (pod.spec.initContainers + pod.spec.containers).all(c,
        c.env.exists(e, e.name == 'ADDED') == (c.name != 'node') && c.env.exists(e, e.name == 'KEPT') == (c.name == 'shipper')
        && c.volumeMounts.exists(m, m.name == 'data') == (c.name != 'shipper') && c.volumeMounts.exists(m, m.name == 'conformance')
        && c.securityContext.?readOnlyRootFilesystem.orValue(false) == (c.name == 'node'))
  - eventually: {pod: helper, where: "pod.spec.serviceAccountName == 'default' && !has(pod.spec.nodeSelector)"}
