title: A JobSet can still be suspended when one of its Jobs is labelled with a replicated Job that it does not have
level: extended
basis: https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/api/jobset/v1alpha2/jobset_types.go#L154
dialects: [jobset]
exactJob: true
job:
  roles:
    worker: {}
steps:
  - given: {pod: all, phase: Running}
  - patch: {object: Job, merge: {metadata: {labels: {jobset.sigs.k8s.io/replicatedjob-name: nobody}}}}
  - settle: main
  - suspend: main
  - eventually: {job: Suspended, pod: worker, phase: Gone}
