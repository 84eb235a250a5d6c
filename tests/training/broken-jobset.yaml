# JobSet, with mistakes that turn the training cases red: --dialect tests/training/broken-jobset.yaml
name: jobset
extends: jobset
verifiedOn: [JobSet v0.12.0]
training:
  env:
    CHECKPOINTS: $(mktemp -d)  # a new folder for each attempt
restartPolicies:
  # A job that must fail is retried.
  Never: &retried
    value: OnFailure
    set:
      spec.replicatedJobs[name=${role}].template.spec.backoffLimit: 6
      spec.replicatedJobs[name=${role}].template.spec.podFailurePolicy.rules: null
  ExitCode: *retried
