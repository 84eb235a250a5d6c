title: A new size of a replicated Job reaches each of its Jobs in place, and no other Job
level: core
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/keps/463-ElasticJobsets/README.md
dialects: [jobset]
with: jobset-alpha
exactJob: true
job:
  policy: {suspend: true}
  roles:
    worker: {replicas: 2}
    other: {replicas: 2}
  fields:
    jobset:
      spec.replicatedJobs[name=worker].replicas: 2
steps:
  - given: {object: Job, count: 3}
  - patch: {fields: {jobset: {"spec.replicatedJobs[name=worker].template.spec": {parallelism: 3, completions: 3}}}}
  - eventually:
      cel: >-
        size(children) == 3 && children.all(c, [c.spec.parallelism, c.spec.completions, c.metadata.generation]
          == (c.metadata.name.contains('-worker-') ? [3, 3, 2] : [2, 2, 1]))
  - patch: {fields: {jobset: {"spec.replicatedJobs[name=worker].template.spec": {parallelism: 1, completions: 1}}}}
  - eventually:
      cel: >-
        size(children) == 3 && children.all(c, [c.spec.parallelism, c.spec.completions, c.metadata.generation]
          == (c.metadata.name.contains('-worker-') ? [1, 1, 3] : [2, 2, 1]))
