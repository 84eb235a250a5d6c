title: A JobSet with a generated name has that name in its Service, its subdomain and its coordinator's address
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L389
dialects: [jobset]
exactJob: true
job:
  name: run-
  generateName: true
  roles:
    worker: {}
  fields:
    jobset:
      spec.coordinator.replicatedJob: worker
steps:
  - eventually:
      pod: worker
      where: >-
        has(pod.spec.subdomain) && pod.spec.subdomain == job.metadata.name
        && pod.metadata.labels['jobset.sigs.k8s.io/coordinator'] == job.metadata.name + '-worker-0-0.' + job.metadata.name
      cel: services.map(s, s.metadata.name) == [job.metadata.name]
