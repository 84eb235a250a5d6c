title: Pods on the host's network still use the cluster's DNS, and keep the search domains of their template
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/controller/mpi_job_controller.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  roles:
    leader: &role
      pod:
        hostNetwork: true
        dnsConfig: {searches: [corp.example]}
        schedulingGates: [{name: training-conformance/never}]
    worker: *role
steps:
  - eventually:
      pod: all
      where: >-
        pod.spec.dnsPolicy == 'ClusterFirstWithHostNet'
        && has(pod.spec.dnsConfig) && 'corp.example' in pod.spec.dnsConfig.searches
  - eventually:
      pod: worker
      where: pod.spec.dnsConfig.searches.exists(s, s.startsWith(job.metadata.name + '.' + job.metadata.namespace + '.svc.'))
  - submit: {as: mixed, job: {name: mixed, roles: {leader: *role, worker: {pod: {dnsPolicy: Default}}}}}
  - eventually:
      of: mixed
      pod: all
      where: "pod.spec.dnsPolicy == (role == 'leader' ? 'ClusterFirstWithHostNet' : 'Default')"
