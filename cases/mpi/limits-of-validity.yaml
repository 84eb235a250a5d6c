title: A name that just fits the last worker's hostname is accepted, as are limits of zero, and one more digit is not
level: extended
basis: https://github.com/kubeflow/mpi-operator/blob/v0.8.0/pkg/apis/kubeflow/validation/validation.go
dialects: [mpijob-v2beta1]
exactJob: true
job:
  name: a-name-of-fifty-four-characters-that-just-leaves-roomx  # and -worker-9 make 63
  policy: {suspend: true}
  roles:
    worker: {replicas: 10}
  fields:
    mpijob-v2beta1: {spec.slotsPerWorker: 0, spec.runPolicy: {backoffLimit: 0, ttlSecondsAfterFinished: 0}}
steps:
  - eventually: {job: Suspended, not: {job: Rejected}}
  - submit:
      as: longer
      job:
        name: a-name-of-fifty-four-characters-that-just-leaves-roomy
        policy: {suspend: true}
        roles:
          worker: {replicas: 11}
  - eventually:
      of: longer
      anyOf:
        - job: Rejected
        - {object: Event, where: "object.type == 'Warning' && object.reason == 'ValidationError'"}
    within: 60s  # an operator sends its events late when it is busy
