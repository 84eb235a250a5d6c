title: Under the node-selector strategy each pod selects its own Job's nodes and tolerates their taint, with no affinity
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L49
dialects: [jobset]
exactJob: true
job:
  name: whole
  roles:
    worker: &held
      replicas: 2
      pod:
        nodeSelector: {kubernetes.io/os: linux}
        tolerations: [{key: mine, operator: Exists}]
        schedulingGates: [{name: training-conformance/never}]
  fields:
    jobset:
      metadata.annotations: &strategy
        alpha.jobset.sigs.k8s.io/exclusive-topology: rack
        alpha.jobset.sigs.k8s.io/node-selector: "true"
steps:
  - submit:
      as: part
      job:
        name: part
        roles: {leader: *held, worker: *held}
        fields:
          jobset:
            spec.replicatedJobs[name=worker].template.metadata.annotations: *strategy
            # The strategy means nothing without exclusive placement.
            spec.replicatedJobs[name=leader].template.metadata.annotations["alpha.jobset.sigs.k8s.io/node-selector"]: "true"
  - eventually: &selects
      pod: worker
      where: >-
        !has(pod.spec.affinity) && has(pod.spec.nodeSelector) && pod.spec.nodeSelector == {'kubernetes.io/os': 'linux',
          'alpha.jobset.sigs.k8s.io/namespaced-job': job.metadata.namespace + '_' + job.metadata.name + '-worker-0'}
        && {'key': 'alpha.jobset.sigs.k8s.io/no-schedule', 'operator': 'Exists', 'effect': 'NoSchedule'} in pod.spec.tolerations
        && pod.spec.tolerations.exists(t, t.key == 'mine')
  - eventually: {<<: *selects, of: part}
  - eventually: {of: part, pod: leader, where: size(pod.spec.nodeSelector) == 1}
  # The selector and the toleration are not in the template, and must outlive a suspension.
  - suspend: main
  - given: {pod: worker, phase: Gone}
  - resume: main
  - eventually: *selects
