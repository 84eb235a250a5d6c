title: Under exclusive placement a Job's first pod claims a domain by affinity, and the others wait until it has a node
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L42
dialects: [jobset]
exactJob: true
job:
  name: whole
  roles:
    worker: &held
      replicas: 2
      pod: {schedulingGates: &never [{name: training-conformance/never}]}
    leader:
      pod:
        schedulingGates: *never
        affinity:
          podAffinity: &own {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: mine, labelSelector: {}}]}
          podAntiAffinity: *own
  fields:
    jobset:
      metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: rack
      spec.replicatedJobs[name=leader].template.metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: row
steps:
  - submit:
      as: part
      job:
        name: part
        roles: {leader: *held, worker: *held}
        fields:
          jobset:
            spec.replicatedJobs[name=worker].template.metadata.annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"]: rack
  # With its own Job's pods, and apart from those of any other Job of its priority, in any namespace.
  - eventually: &claims
      pod: worker-0
      labels: {jobset.sigs.k8s.io/priority: "0"}
      where: >-
        has(pod.spec.affinity) && ['jobset.sigs.k8s.io/job-key'].all(key, [{
          'podAffinity': [{'key': key, 'operator': 'In', 'values': [pod.metadata.labels[key]]}],
          'podAntiAffinity': [
            {'key': key, 'operator': 'Exists'},
            {'key': key, 'operator': 'NotIn', 'values': [pod.metadata.labels[key]]},
            {'key': 'jobset.sigs.k8s.io/priority', 'operator': 'In', 'values': ['0']}]
        }].all(wanted, wanted.all(kind, kind in pod.spec.affinity && pod.spec.affinity[kind] == {
          'requiredDuringSchedulingIgnoredDuringExecution':
            [{'topologyKey': 'rack', 'namespaceSelector': {}, 'labelSelector': {'matchExpressions': wanted[kind]}}]})))
  - eventually: {<<: *claims, of: part}
  # Other pods have the priority too, or the anti-affinity would not see them.
  - eventually: {of: part, pod: leader, labels: {jobset.sigs.k8s.io/priority: "0"}, where: "!has(pod.spec.affinity)"}
  # A replicated Job's own topology wins, and its own terms stay.
  - eventually:
      pod: leader
      where: >-
        has(pod.spec.affinity) && ['podAffinity', 'podAntiAffinity'].all(kind, kind in pod.spec.affinity
          && pod.spec.affinity[kind].requiredDuringSchedulingIgnoredDuringExecution.map(t, t.topologyKey) == ['mine', 'row'])
  - always: {pod: worker-1, created: 0}
    for: 2s
