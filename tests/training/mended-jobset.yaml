# JobSet, set as the traps' cases advise: whichever policy is asked for, a failure restarts the whole job.
name: jobset
extends: jobset
verifiedOn: [JobSet v0.12.0]
policy:
  backoffLimit: spec.failurePolicy.maxRestarts
restartPolicies:
  OnFailure:
    value: Never
    set:
      spec.replicatedJobs[name=${role}].template.spec.backoffLimit: 0
  ExitCode:
    value: Never
    set:
      spec.replicatedJobs[name=${role}].template.spec.backoffLimit: 0
      spec.replicatedJobs[name=${role}].template.spec.podFailurePolicy.rules: null
      spec.failurePolicy.maxRestarts: 3
