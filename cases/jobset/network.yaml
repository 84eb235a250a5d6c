title: Pods resolve through one headless Service, which follows spec.network and is replaced if lost
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L378
dialects: [jobset]
exactJob: true
job:
  name: plain
  roles: &roles
    worker: {}
steps:
  - submit:
      as: custom
      job:
        name: custom
        roles: *roles
        fields: {jobset: {spec.network: {subdomain: fabric, publishNotReadyAddresses: false}}}
  - submit:
      as: nameless
      job: {name: nameless, roles: *roles, fields: {jobset: {spec.network: {enableDNSHostnames: false, subdomain: unused}}}}
  - eventually: &plain
      pod: all
      phase: Running
      where: has(pod.spec.subdomain) && pod.spec.subdomain == 'plain' && pod.spec.hostname == 'plain-worker-0-0'
      cel: >-
        size(services) == 1 && services.all(s, s.metadata.name == 'plain' && s.spec.clusterIP == 'None'
          && has(s.spec.publishNotReadyAddresses) && s.spec.publishNotReadyAddresses
          && has(s.spec.selector) && s.spec.selector == {'jobset.sigs.k8s.io/jobset-name': 'plain'})
  - eventually:
      of: custom
      pod: all
      where: has(pod.spec.subdomain) && pod.spec.subdomain == 'fabric'
      cel: >-
        size(services) == 1 && services.all(s, s.metadata.name == 'fabric' && !has(s.spec.publishNotReadyAddresses)
          && has(s.spec.selector) && s.spec.selector == {'jobset.sigs.k8s.io/jobset-name': 'custom'})
  - eventually: {of: nameless, pod: all, where: "!has(pod.spec.subdomain)"}
  # This also lets all go quiet, so that only the loss itself can wake the operator.
  - never: {of: nameless, object: Service}
    for: 2s
  - delete: {object: Service}
  - eventually: *plain
  - submit: {as: guest, job: {name: guest, roles: *roles, fields: {jobset: {spec.network.subdomain: plain}}}}
  - eventually:
      of: guest
      pod: all
      where: has(pod.spec.subdomain) && pod.spec.subdomain == 'plain' && job.spec.network.publishNotReadyAddresses
  - always: *plain
    for: 1s
