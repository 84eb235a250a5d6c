title: A template's host namespaces, priority and runtime class reach the pod intact
level: core
basis: https://github.com/kubernetes/api/blob/v0.34.0/core/v1/types.go
exactJob: true
# Apart from the other fields, as these need cluster-wide objects and a namespace with no Pod Security level.
job:
  roles:
    leader: &role
      pod:
        schedulingGates: [{name: training-conformance/never}]
        hostNetwork: true
        hostPID: true
        hostIPC: true
        priorityClassName: urgent
        priority: 7
        preemptionPolicy: Never
        runtimeClassName: sandboxed
        overhead: {memory: 5Mi}
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 7, preemptionPolicy: Never}
  - apply:
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: sandboxed}
      handler: none
      overhead: {podFixed: {memory: 5Mi}}
  - submit: main
  - submit: {as: workers, job: {name: only-workers, roles: {worker: *role}}}
  - eventually:
      pod: leader
      where: &intact >-
        [{'hostNetwork': true, 'hostPID': true, 'hostIPC': true, 'priorityClassName': 'urgent', 'priority': 7,
          'preemptionPolicy': 'Never', 'runtimeClassName': 'sandboxed', 'overhead': {'memory': '5Mi'}
        }].all(wanted, wanted.all(f, f in pod.spec && pod.spec[f] == wanted[f]))
  - eventually: {of: workers, pod: worker, where: *intact}
