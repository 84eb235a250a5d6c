title: cleanPodPolicy Running removes a worker that has not started yet, and its Service
level: core
basis: https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L195
needs: [cleanPodPolicy, leader-decides, service-per-replica]
job:
  policy: {cleanPodPolicy: Running}
  roles:
    leader: {}
    worker: {init: wait}
steps:
  - given: {allOf: [{pod: leader, phase: Running}, {pod: worker, phase: Pending}, {object: Service, count: {min: 2}}]}
  - exit: {pod: leader, code: 0}
  - given: {job: Succeeded}
  - eventually: {pod: worker, phase: Gone, cel: "!services.exists(s, s.metadata.name.contains('-worker-'))"}
