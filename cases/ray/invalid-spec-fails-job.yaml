title: A job whose runtime environment is not YAML is refused, or says that it failed
level: extended
basis: https://github.com/ray-project/kuberay/pull/3981
dialects: [rayjob]
job:
  roles:
    leader: {}
  fields:
    rayjob: {spec.runtimeEnvYAML: "pip: ["}
steps:
  - eventually: {job: [Rejected, Failed]}
