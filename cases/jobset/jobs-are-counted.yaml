title: The status counts each replicated Job's active, ready, succeeded and failed Jobs
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L254
dialects: [jobset]
exactJob: true
job:
  roles:
    leader: {}
    worker: {replicas: 2, init: wait}
  fields:
    jobset:
      # One pod is all that this Job needs, whatever its parallelism.
      spec.replicatedJobs[name=leader].template.spec.parallelism: 3
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  - submit:
      as: shapes
      job:
        name: shapes
        roles: {batches: {}, queue: {replicas: 2}}
        fields:
          jobset:
            spec.replicatedJobs[name=batches].template.spec.completions: 3
            spec.replicatedJobs[name=queue].template.spec: {completionMode: NonIndexed, completions: null}
  - eventually:
      of: shapes
      cel: has(job.status.replicatedJobsStatus) && job.status.replicatedJobsStatus.all(s, s.active == 1 && s.ready == 1)
  - eventually:
      cel: >-
        has(job.status.replicatedJobsStatus) && size(job.status.replicatedJobsStatus) == 2
        && {'name': 'leader', 'active': 1, 'ready': 1, 'succeeded': 0, 'failed': 0, 'suspended': 0} in job.status.replicatedJobsStatus
        && {'name': 'worker', 'active': 2, 'ready': 0, 'succeeded': 0, 'failed': 0, 'suspended': 0} in job.status.replicatedJobsStatus
  - exit: {pod: worker-0, container: conformance-init, code: 0}
  - exit: {pod: worker-1, container: conformance-init, code: 0}
  - exit: {pod: worker-2, container: conformance-init, code: 0}
  - eventually: &one-ready
      cel: >-
        job.status.replicatedJobsStatus.exists(s, s.name == 'worker' && s.active == 2 && s.ready == 1 && s.succeeded == 0)
  # A pod that has succeeded still counts towards its Job being ready.
  - exit: {pod: worker-0, code: 0}
  - given: {cel: "children.exists(c, has(c.status.succeeded) && c.status.succeeded == 1 && c.status.ready == 1)"}
  - settle: main  # the Job stopped counting that pod as ready before it counted its success
  - always: *one-ready
    for: 2s
  - exit: {pod: worker-1, code: 0}
  - eventually:
      cel: >-
        {'name': 'worker', 'active': 1, 'ready': 0, 'succeeded': 1, 'failed': 0, 'suspended': 0} in job.status.replicatedJobsStatus
  - exit: {pod: worker-2, code: 1}
  - eventually:
      cel: >-
        {'name': 'worker', 'active': 0, 'ready': 0, 'succeeded': 1, 'failed': 1, 'suspended': 0} in job.status.replicatedJobsStatus
        && {'name': 'leader', 'active': 0, 'ready': 0, 'succeeded': 0, 'failed': 0, 'suspended': 0} in job.status.replicatedJobsStatus
    within: 15s
