title: A JobSet that sets nothing gets indexed Jobs that restart in place, DNS names and the documented policies, and keeps what it sets
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/site/content/en/docs/concepts/_index.md
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {restartPolicy: null}
    worker: {restartPolicy: null}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: null
      spec.failurePolicy.rules: [{action: FailJobSet, name: ""}, {action: FailJobSet, name: mine}, {action: FailJobSet, name: ""}]
steps:
  - eventually:
      pod: all
      restartPolicy: OnFailure
      cel: >-
        size(children) == 2 && children.all(c, c.spec.completionMode == 'Indexed')
        && [{
          'successPolicy': {'operator': 'All'},
          'startupPolicy': {'startupPolicyOrder': 'AnyOrder'},
          'network': {'enableDNSHostnames': true, 'publishNotReadyAddresses': true}
        }].all(wanted, wanted.all(k, k in job.spec && job.spec[k] == wanted[k]))
        && job.spec.failurePolicy.restartStrategy == 'Recreate'
        && job.spec.failurePolicy.rules.map(r, r.name) == ['failurePolicyRule0', 'mine', 'failurePolicyRule2']
  - submit:
      as: chosen
      job:
        name: chosen
        roles: {worker: {}}
        fields:
          jobset:
            spec.replicatedJobs[name=worker].template.spec:
              {completionMode: NonIndexed, backoffLimit: 3, activeDeadlineSeconds: 900, podReplacementPolicy: Failed}
  - eventually:
      of: chosen
      object: Job
      where: >-
        object.spec.template.spec.restartPolicy == 'Never'
        && ['completionMode', 'backoffLimit', 'activeDeadlineSeconds', 'podReplacementPolicy'].all(k,
          k in object.spec && object.spec[k] == job.spec.replicatedJobs[0].template.spec[k])
        && object.spec.completionMode == 'NonIndexed'
  - submit:
      as: indexed
      job:
        name: indexed
        roles: {worker: {replicas: 2}}
        fields:
          jobset:
            spec.replicatedJobs[name=worker].template.spec:
              backoffLimitPerIndex: 0
              maxFailedIndexes: 1
              ttlSecondsAfterFinished: 700
              successPolicy: {rules: [{succeededIndexes: "0", succeededCount: 1}]}
              podFailurePolicy:
                rules:
                  - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
                  - {action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [42]}}
              suspend: true  # the JobSet's own field decides
  - eventually:
      of: indexed
      object: Job
      where: >-
        !object.spec.suspend && [job.spec.replicatedJobs[0].template.spec].all(wanted,
          wanted.all(k, k in ['template', 'suspend'] || k in object.spec && object.spec[k] == wanted[k]))
