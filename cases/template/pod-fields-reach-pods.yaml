title: Whatever a role's template says of a pod and its containers reaches the pod intact
level: core
basis: https://github.com/kubernetes/api/blob/v0.34.0/core/v1/types.go
exactJob: true
job:
  roles:
    leader: &role
      labels: &labels {example.com/team: vision}
      annotations: &annotations {example.com/note: "kept, as it is"}
      container: &container
        args: [--epochs, "9"]
        workingDir: /work
        imagePullPolicy: Never
        env:
          - {name: EPOCHS, value: "9"}
          - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          - {name: FROM_A_MAP, valueFrom: {configMapKeyRef: {name: settings, key: rate, optional: true}}}
        envFrom: [{prefix: MY_, configMapRef: {name: settings, optional: true}}]
        ports: [{name: metrics, containerPort: 9400, protocol: UDP}]
        resources:
          requests: {cpu: 10m, memory: 16Mi}
          limits: {cpu: 20m, memory: 32Mi}
          claims: [{name: device}]
        volumeMounts: [{name: scratch, mountPath: /scratch, subPath: mine, readOnly: true}]
        volumeDevices: [{name: disk, devicePath: /dev/data}]
        livenessProbe: {httpGet: {path: /live, port: 9401}, periodSeconds: 7}
        readinessProbe: {tcpSocket: {port: 9402}, failureThreshold: 5}
        startupProbe: {exec: {command: ["true"]}, initialDelaySeconds: 3}
        lifecycle: {preStop: {exec: {command: [sync]}}}
        terminationMessagePath: /tmp/last-words
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
        stdin: true
        stdinOnce: true
        tty: true
      pod: &pod
        schedulingGates: [{name: training-conformance/never}]  # so nothing that it names needs to exist
        containers:
          - <<: *container
            name: shipper
            image: never-pulled
            command: [ship]
            resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
        initContainers: [{<<: *container, name: proxy, image: never-pulled, command: [serve], restartPolicy: Always}]
        volumes:
          - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 2Mi}}
          - {name: disk, persistentVolumeClaim: {claimName: data}}
          - {name: settings, configMap: {name: settings, defaultMode: 256, items: [{key: rate, path: rate.txt}]}}
        resourceClaims: [{name: device, resourceClaimName: accelerator}]
        imagePullSecrets: [{name: registry}]
        serviceAccountName: trainer
        automountServiceAccountToken: false
        securityContext: {runAsNonRoot: true, fsGroup: 2000, supplementalGroups: [3000], seccompProfile: {type: RuntimeDefault}}
        hostUsers: true
        shareProcessNamespace: true
        os: {name: linux}
        schedulerName: elsewhere
        nodeSelector: {example.com/pool: training}
        tolerations: [{key: example.com/reserved, operator: Equal, value: vision, effect: NoExecute, tolerationSeconds: 45}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: example.com/rack, operator: In, values: [a, b]}]}]
          podAffinity: &near
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 7, podAffinityTerm: {topologyKey: example.com/rack, labelSelector: {matchLabels: *labels}}}
          podAntiAffinity: *near
        topologySpreadConstraints:
          - {maxSkew: 2, topologyKey: example.com/rack, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: *labels}}
        dnsPolicy: Default
        dnsConfig: {nameservers: [192.0.2.53], searches: [corp.example], options: [{name: ndots, value: "2"}]}
        hostAliases: [{ip: 192.0.2.7, hostnames: [store.example]}]
        setHostnameAsFQDN: true
        enableServiceLinks: false
        readinessGates: [{conditionType: example.com/warm}]
        activeDeadlineSeconds: 900
        terminationGracePeriodSeconds: 7
steps:
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: trainer}}
  # The measure: the same template, with only the API server's defaults added.
  - apply:
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: as-written}
      template:
        metadata: {labels: *labels, annotations: *annotations}
        spec: {<<: *pod, restartPolicy: Never}
  - submit: main
  - submit: {as: workers, job: {name: only-workers, roles: {worker: *role}}}
  - eventually: {pod: leader, allOf: [{of: workers, pod: worker}]}
  # An operator may add to a list or a mapping, but not change or drop what is there.
  - eventually: &metadata
      object: PodTemplate
      where: >-
        pods.exists(p, ['labels', 'annotations'].all(f, f in p.metadata
          && object.template.metadata[f].all(k, k in p.metadata[f] && p.metadata[f][k] == object.template.metadata[f][k])))
  - eventually: {<<: *metadata, of: workers}
  - eventually: &spec
      object: PodTemplate
      where: >-
        pods.exists(p, object.template.spec.all(f, f in ['containers', 'initContainers'] || f in p.spec
          && [object.template.spec[f]].all(wanted,
            f == 'dnsConfig' ? wanted.all(k, k in p.spec[f] && wanted[k].all(entry, entry in p.spec[f][k]))
            : type(wanted) == type([]) ? wanted.all(entry, entry in p.spec[f])
            : type(wanted) == type({}) ? wanted.all(k, k in p.spec[f] && p.spec[f][k] == wanted[k])
            : p.spec[f] == wanted)))
  - eventually: {<<: *spec, of: workers}
  # The main container is the first, and has all that the shipper has but four fields.
  - eventually: &containers
      object: PodTemplate
      where: >-
        pods.exists(p, has(p.spec.initContainers) && [
          [object.template.spec.containers[0], [p.spec.containers[0]], ['name', 'image', 'command', 'resizePolicy']],
          [object.template.spec.containers[0], p.spec.containers, []],
          [object.template.spec.initContainers[0], p.spec.initContainers, []]
        ].all(row, row[1].exists(c, row[0].all(f, f in row[2] || f in c
          && (f in ['env', 'ports', 'volumeMounts'] ? row[0][f].all(entry, entry in c[f]) : c[f] == row[0][f])))))
  - eventually: {<<: *containers, of: workers}
