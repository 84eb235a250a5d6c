title: The length of a generated name is checked too
level: extended
basis: https://github.com/kubernetes-sigs/jobset/pull/1267
reproduces: [https://github.com/kubernetes-sigs/jobset/pull/1267]
job:
  name: a-prefix-so-long-that-no-child-can-be-named-after-the-job-
  generateName: true
  roles:
    leader: {script: 0}
steps:
  - eventually: {job: [Rejected, Finished]}
