# Runs the suite inside a cluster. Read "What the rights allow" in docs/in-cluster.md before applying it.
apiVersion: v1
kind: Namespace
metadata:
  name: training-conformance
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: conformance, namespace: training-conformance}
---
# Cluster-wide, because each case gets a new namespace and RBAC cannot select namespaces by label or prefix.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: training-conformance}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [create, get, list, patch, delete]  # patch is the run's heartbeat
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [default]
    verbs: [get]  # a new namespace takes no pod until this exists
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]  # patch is `evict` by deadline
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]  # steers the workload; a WebSocket needs get, and from Kubernetes 1.35 create too
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, get, list, watch]  # hostfiles, and a probe of the garbage collector
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [create, get, list, watch, patch, delete]
  # The operator's version, log and crashes. A list is allowed only when it selects one of these names.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames:
      - jobset-controller
      - jobset-controller-manager
      - kubeflow-trainer-controller-manager
      - kuberay-operator
      - mpi-operator
      - training-operator
      - volcano-controllers
    verbs: [get, list]
  # The job APIs. Drop those that you do not test, but keep the kinds that your operator makes its pods through.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [kubeflow.org]
    resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainingruntimes]
    verbs: [create, patch, delete]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [ray.io]
    resources: [rayclusters]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: training-conformance}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: training-conformance}
subjects:
  - {kind: ServiceAccount, name: conformance, namespace: training-conformance}
---
apiVersion: batch/v1
kind: Job
metadata: {name: conformance, namespace: training-conformance}
spec:
  backoffLimit: 0  # a retry must never turn a failure green
  template:
    spec:
      serviceAccountName: conformance
      restartPolicy: Never
      terminationGracePeriodSeconds: 120  # an interrupted run removes its namespaces
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: run
          image: &image training-conformance:dev
          args:
            - run
            - --context=in-cluster
            - --out=/out/report
            - --operator=kubernetes-job
            - --baseline=kubernetes-job
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: out, mountPath: /out}
            - {name: tmp, mountPath: /tmp}
        # Nothing can be copied from a container that has ended. This one stays until /out/collected exists, or 6 hours.
        - name: report
          image: *image
          command:
            - sh
            - -c
            - |
              trap 'exit 0' TERM
              seconds=21600
              until [ -e /out/collected ] || [ "$seconds" -le 0 ]; do sleep 2; seconds=$((seconds - 2)); done
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          securityContext: *confined
          volumeMounts:
            - {name: out, mountPath: /out}
      volumes:
        - {name: out, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
