title: One headless Service gives the launcher and each worker the name that the hostfile uses, and is kept so
level: core
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/proposals/scalable-robust-operator.md
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: resolved
  roles:
    leader: {}
    worker: {replicas: 2}
steps:
  - eventually:
      pod: all
      where: >-
        has(pod.spec.subdomain) && pod.spec.subdomain == 'resolved' && has(pod.spec.hostname)
        && pod.spec.hostname == (role == 'leader' ? 'resolved-launcher' : 'resolved-worker-' + string(index))
        && pod.spec.dnsPolicy == 'ClusterFirst'
  # Intel MPI and MPICH call the launcher back by its bare hostname.
  - eventually:
      pod: worker
      where: >-
        has(pod.spec.dnsConfig)
        && pod.spec.dnsConfig.searches.exists(s, s.startsWith('resolved.' + job.metadata.namespace + '.svc.'))
  # A worker's name must not resolve before its sshd is ready.
  - eventually: &service
      object: Service
      count: 1
      where: >-
        object.metadata.name == 'resolved' && object.spec.clusterIP == 'None' && !has(object.spec.publishNotReadyAddresses)
        && has(object.spec.selector) && 'training.kubeflow.org/job-name' in object.spec.selector
        && pods.all(p, object.spec.selector.all(k, k in p.metadata.labels && p.metadata.labels[k] == object.spec.selector[k]))
  - given: {job: Running}
  # Once all is quiet, only the change itself can wake the operator.
  - always: *service
    for: 2s
  - patch: {object: Service, merge: {spec: {selector: {training.kubeflow.org/job-name: other}}}}
  - eventually: *service
  - always: *service
    for: 2s
  - delete: {object: Service}
  - eventually: *service
