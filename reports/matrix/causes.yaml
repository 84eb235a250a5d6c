# Why each red cell is red. The first entry that covers a cell is its cause.

- operator: kubernetes-job
  versions: v1.34.0
  cases: suspend/resets-start-time
  why: The API server refuses the new startTime of a resumed Job, and with it every later status.
  reports: [https://github.com/kubernetes/kubernetes/issues/134521]
- operator: kubernetes-job
  cases: [logs/kept-after-backoff-limit, logs/kept-after-deadline]
  why: A failed Job's active pods are deleted, with their logs. Kubernetes documents this.
  reports: [https://github.com/kubeflow/mpi-operator/issues/154]
- operator: kubernetes-job
  cases: quota/shortage-is-in-the-status
  why: A pod that cannot be created gives an event, and nothing in the status.
  reports: [https://github.com/kubernetes/kubernetes/issues/90124]
- operator: kubernetes-job
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  source: pkg/controller/job/job_controller.go, syncJob
- operator: kubernetes-job
  cases: node/deadline-ends-job-on-lost-node
  why: A Job gets FailureTarget at its deadline, but Failed only once its pods have stopped. Kubernetes documents this.
  source: pkg/controller/job/job_controller.go, enactJobFinished
- operator: kubernetes-job
  cases: suspend/exit-code-of-stopped-pod-is-no-failure
  explored: true
  why: The pod failure policy also judges the pods that a suspension has stopped, if they are seen before they are gone.
  source: pkg/controller/job/job_controller.go, getFailJobMessage
  racy: true

- operator: training-operator
  versions: v1.4.0
  dialects: mpijob-v1
  cases:
    - backoff/limit-fails-job
    - backoff/limit-is-reached-across-roles
    - backoff/restarts-add-up-across-replicas
    - cleanup/all-removes-every-pod
    - cleanup/follows-last-retry
    - cleanup/running-removes-running-pods
    - discovery/job-label-on-every-pod
    - discovery/katib-default-label
    - discovery/primary-pod-logs
    - katib/metric-after-restart
    - katib/metric-from-named-launcher
    - katib/trial-gets-metric
    - logs/kept-after-backoff-limit
    - rendezvous/labels-identify-each-replica
    - resilience/refused-status-does-not-undo-failure
    - resilience/retries-stay-bounded
    - status/failed-job-counts-no-removed-pods
    - ttl/zero-waits-for-the-failure
  why: MPI pods lack the labels that the controller lists by, so limits and clean-up see no pods.
  reports: [https://github.com/kubeflow/trainer/issues/1546]
- operator: training-operator
  versions: v1.4.0
  dialects: pytorchjob
  cases: isolation/same-name-in-two-namespaces
  why: Pods are listed across namespaces.
  reports: [https://github.com/kubeflow/trainer/pull/1545]
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  dialects: [pytorchjob, mpijob-v1]
  cases:
    - cleanup/follows-failure-by-eviction
    - invariant/finished-job-has-completion-time
    - ttl/deleted-after-failure
    - ttl/does-not-delay-stopping-pods
  why: A failed job's completionTime goes to a copy of the status. Its TTL never fires, and v1.4.0 crashes on it.
  reports:
    - https://github.com/kubeflow/trainer/issues/1553
    - https://github.com/kubeflow/trainer/issues/1642
    - https://github.com/kubeflow/common/issues/170
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  dialects: [pytorchjob, mpijob-v1]
  cases:
    - deadline/counts-time-before-running
    - deadline/enforced-once-woken
    - deadline/refused-delete-is-retried
    - deadline/set-on-a-running-job
    - deadline/stops-running-pods
    - logs/kept-after-deadline
    - status/start-time-is-set
    - suspend/resets-start-time
    - ttl/counts-from-the-end
  why: No startTime is stored, so the deadline cannot fire.
  reports: [https://github.com/kubeflow/trainer/issues/1641]
- operator: training-operator
  dialects: mpijob-v1
  cases:
    - backoff/replaced-pods-count
    - exit-code/permanent-code-after-retry-fails-job
    - exit-code/permanent-code-fails-job
    - exit-code/retry-spares-other-replicas
    - exit-code/retryable-code-replaces-pod
    - katib/failed-job-fails-trial
    - katib/metric-after-failed-pod
    - memory/oom-is-retried
    - restart/always-replaces-failed-pod
    - restart/on-failure-replaces-failed-pod
    - restart/restarting-makes-progress
    - sidecar/its-exit-code-earns-no-retry
    - status/restarting-is-reported
    - ttl/deleted-after-permanent-exit-code
  why: MPIJob v1 reads no exit code and never replaces a failed pod.
  reports: [https://github.com/kubeflow/trainer/pull/2344]
- operator: training-operator
  versions: v1.4.0
  dialects: [tfjob, pytorchjob]
  cases: exit-code/boundary-is-128
  why: Only a few listed codes are retried, and 128 is not one.
  source: pkg/util/train/train_util.go:18 of kubeflow/common
- operator: training-operator
  versions: v1.4.0
  cases: elastic/policy-reaches-torchrun
  why: The variable is misspelt as PET_N_PROC_PER_NODE.
  source: pkg/controller.v1/pytorch/elastic.go:53
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: elastic/autoscaler-follows-the-policy
  why: The autoscaler is of autoscaling/v2beta2, which Kubernetes no longer serves, so the job never starts.
  source: pkg/controller.v1/pytorch/hpa.go:40
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: elastic/dynamic-workers
  why: A dynamic worker's TF_CONFIG has `sparseCluster` in place of `cluster`.
  source: pkg/controller.v1/tensorflow/tensorflow.go:70
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  dialects: tfjob
  cases: defaults/nothing-is-cleaned-up
  why: TFJob's default cleanPodPolicy is Running.
  source: pkg/apis/kubeflow.org/v1/tensorflow_defaults.go:55
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  dialects: mpijob-v1
  cases:
    - defaults/launcher-keeps-its-own-settings
    - rendezvous/launcher-can-run-mpirun
  why: The launcher gets no variables for Intel MPI.
  source: pkg/controller.v1/mpi/mpijob_controller.go, newLauncher
- operator: training-operator
  versions: v1.7.0
  dialects: mpijob-v1
  cases: defaults/launcher-keeps-its-own-settings
  why: The launcher's own service account is replaced.
  source: pkg/controller.v1/mpi/mpijob_controller.go:1038
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  dialects: pytorchjob
  cases:
    - defaults/torchrun-without-a-master
    - elastic/defaults
  why: A job with no Master gets no default for torchrun's processes per node.
  source: pkg/controller.v1/pytorch/envvar.go, setPodEnv
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: scaling/status-selects-the-workers
  why: The status has no `selector`, which the scale subresource needs as a string.
  source: pkg/controller.v1/pytorch/pytorchjob_controller.go:359
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases:
    - status/conditions-tell-the-story
    - status/failure-says-why
  why: Some reasons lack the job's kind, as `JobFailed` does, where later releases say `PyTorchJobFailed`.
  source: pkg/util/status.go:17 of kubeflow/common
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: status/stopping-pod-is-not-active
  why: A pod that is being deleted counts as active.
  source: pkg/core/status.go of kubeflow/common, UpdateJobReplicaStatuses
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  cases:
    - platform/webhook-refuses-a-bad-job
    - validation/contradictory-elastic-policy-is-refused
    - validation/second-leader-is-refused
    - validation/unknown-role-is-refused
    - validation/unusable-job-is-refused
  why: There is no webhook before v1.8, so an invalid job is admitted.
  source: cmd/training-operator.v1/main.go
- operator: training-operator
  versions: v1.8.0
  cases: validation/contradictory-elastic-policy-is-refused
  why: The webhook admits an elastic policy with no workers.
  source: pkg/webhooks/pytorch/pytorchjob_webhook.go:91
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  dialects: pytorchjob
  cases:
    - exit-code/boundary-is-128
    - exit-code/permanent-code-after-retry-fails-job
    - exit-code/permanent-code-fails-job
    - restart/restarting-makes-progress
    - sidecar/its-exit-code-earns-no-retry
    - ttl/deleted-after-permanent-exit-code
  why: Under ExitCode any failed pod makes the job Restarting, whatever its code.
  reports:
    - https://github.com/kubeflow/trainer/issues/2044
    - https://github.com/kubeflow/trainer/pull/2071
- operator: training-operator
  versions: v1.4.0
  cases:
    - ttl/counts-from-the-end
    - ttl/deleted-after-failure
    - ttl/deleted-after-permanent-exit-code
    - ttl/deleted-after-success
    - resilience/ttl-timer-survives-restart
  why: The TTL's timer goes to a queue that does nothing.
  reports: [https://github.com/kubeflow/trainer/issues/1533]
- operator: training-operator
  versions: v1.4.0
  cases: ttl/set-after-the-end
  why: A TTL that is set later fires only if it has already run out when the operator sees it, as its timer does nothing.
  reports: [https://github.com/kubeflow/trainer/issues/1533]
  racy: true
- operator: training-operator
  versions: v1.4.0
  dialects: mpijob-v1
  cases: [status/not-running-before-pods-start, status/running-waits-for-the-leader]
  why: An MPIJob says Running as soon as its pods exist.
  source: pkg/controller.v1/mpi/mpijob_controller.go, UpdateJobStatus
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: resilience/stale-cache-makes-no-second-pod
  why: A job that is changed before its first status write loses its Created condition, and the schema then refuses every status.
  source: pkg/controller.v1/mpi/mpijob_controller.go, onOwnerCreateFunc
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: [restart/always-replaces-failed-pod, restart/on-failure-replaces-failed-pod, exit-code/retry-spares-other-replicas]
  why: A failed pod that should be retried fails the job.
  reports: [https://github.com/kubeflow/trainer/issues/1570]
- operator: training-operator
  dialects: xgboostjob
  cases: [restart/on-failure-replaces-failed-pod, restart/always-replaces-failed-pod]
  why: XGBoostJob never got the fix for failed pods under OnFailure and Always.
  reports: [https://github.com/kubeflow/trainer/issues/1570]
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  cases: success/elastic-job-ends-with-any-worker
  why: An elastic job waits for every worker.
  reports: [https://github.com/kubeflow/trainer/issues/1751]
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  dialects: pytorchjob
  cases: [discovery/primary-without-leader, katib/metric-without-leader]
  why: With no Master, no pod gets the master label.
  reports:
    - https://github.com/kubeflow/trainer/pull/1969
    - https://github.com/kubeflow/trainer/pull/1974
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  cases: validation/name-unfit-for-a-service
  why: A name that no Service can have is admitted, and the job hangs.
  reports: [https://github.com/kubeflow/trainer/issues/1745]
- operator: training-operator
  versions: [v1.4.0, v1.5.0, v1.7.0]
  dialects: [tfjob, pytorchjob]
  cases: validation/no-containers
  why: A role with no containers crashes the operator.
  reports: [https://github.com/kubeflow/trainer/issues/1842]
- operator: training-operator
  versions: [v1.4.0, v1.5.0]
  dialects: mpijob-v1
  cases: validation/replicas-default-to-one
  why: A launcher with no replica count crashes the operator.
  reports:
    - https://github.com/kubeflow/trainer/issues/1799
    - https://github.com/kubeflow/trainer/pull/1800
- operator: training-operator
  cases: validation/elastic-policy-without-bounds
  why: An elastic policy with no bounds and no workers crashes the operator.
  reports: [https://github.com/kubeflow/trainer/issues/2278]
- operator: training-operator
  versions: [v1.7.0, v1.8.0]
  cases: suspend/works-with-a-ttl
  why: Suspending a job with a TTL fails in clean-up, before the status is written.
  reports: [https://github.com/kubeflow/trainer/issues/2239]
- operator: training-operator
  versions: [v1.7.0, v1.8.0, v1.9.3]
  cases: [logs/kept-after-backoff-limit, logs/kept-after-deadline]
  why: At a limit the pods are deleted before the job counts as finished, so cleanPodPolicy None is ignored.
  reports: [https://github.com/kubeflow/trainer/issues/3419]
- operator: training-operator
  cases: [deadline/fails-quiet-job, node/deadline-ends-job-on-lost-node, resilience/deadline-timer-survives-restart]
  why: The deadline's timer goes to a queue that does nothing.
  reports: [https://github.com/kubeflow/trainer/issues/3358]
- operator: training-operator
  cases: backoff/replaced-pods-count
  why: Pods replaced under ExitCode are not counted.
  reports:
    - https://github.com/kubeflow/trainer/issues/2045
    - https://github.com/kubeflow/common/issues/167
- operator: training-operator
  dialects: mpijob-v1
  cases:
    - disruption/killed-pod-is-not-a-failure
    - node/drained-pod-moves
    - node/job-goes-on-when-node-returns
    - node/preempted-pod-is-replaced
    - suspend/quick-resume-is-not-a-failure
  why: A deleted pod fails the job if the operator looks in the moment between its being killed and removed.
  reports: [https://github.com/kubeflow/trainer/issues/2124]
  racy: true
- operator: training-operator
  versions: v1.4.0
  dialects: [mpijob-v1, pytorchjob]
  cases: [disruption/killed-pod-is-not-a-failure, disruption/drained-leader-is-replaced]
  why: A terminating pod fails the job if the operator looks before the pod is removed.
  reports: [https://github.com/kubeflow/common/issues/186]
  racy: true
- operator: training-operator
  versions: v1.4.0
  dialects: tfjob
  cases: exit-code/permanent-code-after-retry-fails-job
  why: A TFJob whose new pod fails before the operator has seen it run is still Restarting, and so is never failed.
  source: pkg/controller.v1/tensorflow/tfjob_controller.go:506
  racy: true
- operator: training-operator
  versions: v1.9.4
  dialects: [tfjob, xgboostjob]
  cases: node/suspends-with-lost-node
  why: A pod that terminates on a lost node fails the job, if the operator sees it before the suspension.
  reports: [https://github.com/kubeflow/trainer/issues/2124]
  racy: true
- operator: training-operator
  cases:
    - disruption/drained-leader-is-replaced
    - disruption/killed-pod-is-not-a-failure
    - node/drained-pod-moves
    - node/job-goes-on-when-node-returns
    - node/preempted-pod-is-replaced
  why: A terminating pod counts as failed, and fails the job.
  reports:
    - https://github.com/kubeflow/trainer/issues/2124
    - https://github.com/kubeflow/common/issues/186
- operator: training-operator
  cases: scaling/down-is-not-a-failure
  why: A pod removed by scaling down counts as failed.
  reports:
    - https://github.com/kubeflow/trainer/issues/2070
    - https://github.com/kubeflow/trainer/pull/1593
- operator: training-operator
  cases: scaling/role-with-no-replicas
  why: A role with 0 replicas has its first pod created and deleted in a loop.
  reports: [https://github.com/kubeflow/trainer/issues/1709]
- operator: training-operator
  cases: validation/long-name-does-not-hang
  why: The Service's name is too long, so no status is ever written.
  reports: [https://github.com/kubeflow/trainer/issues/1101]
- operator: training-operator
  cases: cleanup/running-removes-services-of-finished-pods
  why: The Service of a finished pod stays.
  reports:
    - https://github.com/kubeflow/trainer/issues/1191
    - https://github.com/kubeflow/trainer/issues/1989
- operator: training-operator
  cases: restart/default-policy-is-never
  why: The default is OnFailure, and the API's text says Never.
  reports: [https://github.com/kubeflow/trainer/issues/2127]
- operator: training-operator
  cases: [ttl/deleted-after-permanent-exit-code, invariant/finished-job-has-completion-time]
  why: A permanent exit code sets Failed with no completionTime, so the TTL never fires.
  source: pkg/controller.v1/common/pod.go:367
- operator: training-operator
  cases: backoff/init-restarts-count
  why: Restarts count only in pods that are Running, which one with a failing init container never is.
  source: pkg/core/job.go:115
- operator: training-operator
  cases: resilience/refused-status-does-not-undo-failure
  why: At the backoff limit the pods are deleted before Failed is stored. If that write fails, the job starts afresh.
  source: pkg/controller.v1/common/job.go:229
- operator: training-operator
  dialects: pytorchjob
  cases: [managed-by/cannot-be-changed, managed-by/cannot-be-added-later]
  why: The webhook takes the new object for the old one too, so it never sees a change.
  source: pkg/webhooks/pytorch/pytorchjob_webhook.go:63
- operator: training-operator
  dialects: jaxjob
  cases:
    - managed-by/cannot-be-added-later
    - managed-by/cannot-be-changed
    - managed-by/other-manager-is-left-alone
    - managed-by/unknown-manager-is-refused
  why: JAXJob's schema has managedBy, but neither its controller nor its webhook reads it.
  source: pkg/controller.v1/jax/jaxjob_controller.go:152
- operator: training-operator
  dialects: mpijob-v1
  cases:
    - managed-by/cannot-be-added-later
    - managed-by/cannot-be-changed
    - managed-by/unknown-manager-is-refused
    - validation/negative-replicas
    - validation/no-containers
  why: MPIJob v1 has no webhook. A changed manager or an invalid job is admitted, and the status says nothing.
  source: pkg/webhooks/webhooks.go:37
- operator: training-operator
  dialects: tfjob
  cases: [validation/negative-replicas, invariant/no-panic]
  why: A negative count is admitted, and building TF_CONFIG panics. Before v1.9 that ends the process.
  source: pkg/controller.v1/tensorflow/tensorflow.go, genClusterSpec
- operator: training-operator
  dialects: pytorchjob
  cases: [elastic/empty-settings-are-no-settings, invariant/no-panic]
  why: An empty `rdzvConf` is admitted, and cutting its last comma panics in every pass. No pod is made.
  source: pkg/controller.v1/pytorch/elastic.go:182
- operator: training-operator
  cases: validation/replicas-default-to-one
  why: The webhook refuses a Master with no replica count, though it is documented to default to 1.
  source: pkg/webhooks/pytorch/pytorchjob_webhook.go:152
- operator: training-operator
  dialects: paddlejob
  cases: discovery/primary-without-leader
  why: With no Master, no PaddleJob pod gets the master label.
  source: pkg/controller.v1/paddlepaddle/paddlepaddle_controller.go:507
- operator: training-operator
  cases: [disruption/finished-worker-is-not-rerun, node/finished-pod-goes-with-its-node]
  why: Success is recorded only in the pod, so any missing index is created.
  reports: [https://github.com/kubeflow/trainer/issues/2454]
- operator: training-operator
  cases: quota/shortage-is-in-the-status
  why: A pod that cannot be created gives an event, and nothing in the status.
  source: pkg/controller.v1/common/job.go, ReconcileJobs
- operator: training-operator
  cases: ttl/deleted-though-suspended-after-the-end
  explored: true
  why: The TTL of any suspended job is skipped, even if the job has ended. It came with the fix for suspending a job with a TTL.
  source: pkg/controller.v1/common/job.go:424
- operator: training-operator
  cases: suspend/quick-resume-is-not-a-failure
  why: On resuming, the pods that the suspension is still stopping count as failed.
  source: pkg/core/status.go:37
  anyStep: true
- operator: training-operator
  cases: status/failed-job-counts-no-removed-pods
  explored: true
  why: The active counts are cleared on success only.
  reports: [https://github.com/kubeflow/trainer/pull/897]
- operator: training-operator
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  reports: [https://github.com/kubeflow/trainer/issues/2001, https://github.com/kubeflow/trainer/issues/1282]
- operator: training-operator
  dialects: mpijob-v1
  cases: rendezvous/deleted-hostfile-is-restored
  why: The deletion of an object with no replica-type label wakes nothing, and the ConfigMap has none.
  source: pkg/common/util/reconciler.go:141
- operator: training-operator
  cases: [node/lost-node-does-not-hang-job, training/on-failure/node-lost]
  why: A replica's pod has a fixed name, so none can replace the one that stays Terminating on a lost node.
  reports: [https://github.com/kubeflow/trainer/issues/720, https://github.com/kubeflow/trainer/issues/2072]
- operator: training-operator
  cases: queue/freed-quota-is-not-in-use
  why: Kueue frees the quota when the job ends, and the default cleanPodPolicy leaves its workers running.
  reports: [https://github.com/kubeflow/trainer/issues/1982]
- operator: training-operator
  cases: queue/pods-ready-follows-the-pods
  why: Kueue takes the condition Running for "all pods are ready", and the operator sets it while some are not.
  source: pkg/controller/jobs/kubeflow/kubeflowjob/kubeflowjob_controller.go:143 of Kueue
- operator: training-operator
  cases: ttl/zero-waits-for-the-failure
  explored: true
  why: At the backoff limit or the deadline, the TTL is acted on before Failed is stored. With a TTL of 0 the job is gone and never said how it ended.
  source: pkg/controller.v1/common/job.go:233
- operator: training-operator
  dialects: tfjob
  cases: restart/retry-does-not-hide-a-fatal-failure
  explored: true
  why: While a TFJob says Restarting, no failed pod fails it, and a failed pod keeps it Restarting. So it stays so for ever.
  source: pkg/controller.v1/tensorflow/tfjob_controller.go:489
- operator: training-operator
  cases: scaling/down-makes-no-pod
  explored: true
  why: Every index below the highest that has a pod is given one, wanted or not. So a worker that was scaled away starts again while a later one is stopping.
  source: pkg/controller.v1/common/pod.go:316
- operator: training-operator
  cases: scaling/down-does-not-finish-the-job
  why: A succeeded pod that is scaled away is still counted, against the new number of workers. So the job succeeds while a worker runs.
  source: pkg/controller.v1/common/pod.go:376

- operator: training-operator
  cases: status/rests-beside-a-stopping-pod
  why: Each pass sets Running and then Restarting, with a new time. An operator that is a second behind then loops on its own writes.
  source: pkg/controller.v1/pytorch/pytorchjob_controller.go:432
- operator: training-operator
  dialects: xgboostjob
  cases: [suspend/unseen-run-moves-no-condition, invariant/conditions-are-well-formed]
  why: The pass that ends the job first sets Running, and then takes it back. If it was False, its time moves and its status does not.
  source: pkg/controller.v1/xgboost/xgboostjob_controller.go:376
  signatures:
    invariant/conditions-are-well-formed: ["time of Running moved: Succeeded"]

- operator: mpi-operator
  versions: v0.4.0
  cases: isolation/same-name-in-two-namespaces
  why: Workers are listed across namespaces, so the smaller job deletes the other's.
  reports: [https://github.com/kubeflow/mpi-operator/pull/622]
- operator: mpi-operator
  versions: v0.4.0
  cases: suspend/scheduling-changes-apply-on-resume
  why: The launcher keeps the template that it was created with.
  reports: [https://github.com/kubeflow/mpi-operator/issues/770]
- operator: mpi-operator
  cases: suspend/container-changes-apply-on-resume
  why: Changes to the launcher's container are accepted and ignored.
  reports: [https://github.com/kubeflow/mpi-operator/issues/687]
- operator: mpi-operator
  cases: [logs/kept-after-backoff-limit, logs/kept-after-deadline]
  why: The launcher is a batch Job, which deletes its active pod when it fails.
  reports:
    - https://github.com/kubeflow/mpi-operator/issues/154
    - https://github.com/kubeflow/mpi-operator/issues/354
- operator: mpi-operator
  cases:
    - resilience/ttl-timer-survives-restart
    - ttl/counts-from-the-end
    - ttl/deleted-after-failure
    - ttl/deleted-after-success
    - ttl/deleted-though-suspended-after-the-end
    - ttl/set-after-the-end
    - ttl/takes-pods-along
    - ttl/zero-deletes-at-once
  why: The TTL is handed to the launcher Job, and the MPIJob stays.
  reports: [https://github.com/kubeflow/mpi-operator/issues/644]
- operator: mpi-operator
  cases: cleanup/all-removes-every-pod
  why: cleanPodPolicy All leaves the launcher's pod.
  reports: [https://github.com/kubeflow/mpi-operator/issues/643]
- operator: mpi-operator
  cases: [cleanup/follows-failure-by-eviction, invariant/finished-job-has-completion-time]
  why: An evicted worker fails the job with no completionTime, so nothing is cleaned up.
  reports: [https://github.com/kubeflow/mpi-operator/issues/647]
- operator: mpi-operator
  cases: mpi/late-pod-does-not-revive-running
  why: If the launcher's Job is seen to end before its pod is, the write that ends the job says Running again, and that stays.
  source: pkg/controller/mpi_job_controller.go:1165
- operator: mpi-operator
  versions: v0.8.0
  cases: [invariant/running-excludes-other-states, invariant/conditions-are-well-formed]
  why: A job that has ended says Running again if its launcher's pod is seen late, which can happen in any case.
  source: pkg/controller/mpi_job_controller.go:1165
  racy: true
  signatures:
    invariant/running-excludes-other-states: ["Succeeded, then Running", "Failed, then Running"]
    invariant/conditions-are-well-formed:
      - "time of Running moved: Succeeded, then Running"
      - "time of Running moved: Failed, then Running"
- operator: mpi-operator
  cases:
    - validation/long-name-does-not-hang
    - validation/name-unfit-for-a-service
    - validation/negative-replicas
    - validation/no-containers
  why: An invalid job is admitted, and gets an event and no status.
  source: pkg/controller/mpi_job_controller.go:608
- operator: mpi-operator
  cases: [managed-by/cannot-be-changed, managed-by/cannot-be-added-later]
  why: managedBy is documented as immutable, and nothing enforces that.
  source: pkg/apis/kubeflow/v2beta1/types.go:150
- operator: mpi-operator
  cases: [discovery/katib-default-label, katib/metric-after-failed-pod, katib/metric-after-restart, katib/trial-gets-metric]
  why: The role label says launcher, and Katib looks for master.
  source: pkg/controller/mpi_job_controller.go:1743
- operator: mpi-operator
  cases: [disruption/finished-worker-is-not-rerun, node/finished-pod-goes-with-its-node]
  why: Any missing worker is created.
  source: pkg/controller/mpi_job_controller.go:976
- operator: mpi-operator
  cases: suspend/works-on-a-job-over-its-quota
  explored: true
  why: Every event is rate-limited with the job's failed syncs, so a job over its quota hears late of a suspension.
  source: pkg/controller/mpi_job_controller.go:1228
  racy: true
- operator: mpi-operator
  cases: suspend/removes-workers-that-were-scaled-away
  why: A suspension deletes only the workers below the new count.
  source: pkg/controller/mpi_job_controller.go:1056
- operator: mpi-operator
  cases: quota/shortage-is-in-the-status
  why: Only the launcher Job's events tell of a pod that cannot be created.
  reports: [https://github.com/kubernetes/kubernetes/issues/90124]
- operator: mpi-operator
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  source: pkg/controller/mpi_job_controller.go, updateMPIJobStatus
- operator: mpi-operator
  cases: [mpi/placement-changes-after-a-run, queue/eviction-resets-the-deadline, queue/flavor-is-taken-back]
  why: To resume a launcher that has run, the operator writes its Job's status, which the operator's role does not allow.
  reports: [https://github.com/kubeflow/mpi-operator/pull/830]
- operator: mpi-operator
  cases: mpi/crashing-launcher-is-reported
  why: A launcher that keeps crashing is in a Running pod, so the job says Running and nothing else.
  reports: [https://github.com/kubeflow/mpi-operator/issues/90]
- operator: mpi-operator
  cases: mpi/scale-down-beside-a-working-launcher
  explored: true
  why: Under runLauncherAsWorker the workers' index labels start at 1, so a scale-down also deletes the last one that should stay.
  source: pkg/controller/mpi_job_controller.go:1000
- operator: mpi-operator
  cases: mpi/workers-default-to-one
  why: A worker count is documented to default to 1. It defaults to 0, which validation then refuses.
  source: pkg/apis/kubeflow/v2beta1/default.go:48
- operator: mpi-operator
  cases: node/deadline-ends-job-on-lost-node
  why: The deadline is the launcher Job's, which is not Failed until its pod has stopped.
  source: pkg/controller/mpi_job_controller.go:1528
- operator: mpi-operator
  cases: node/one-pod-holds-a-rank
  why: The launcher Job has no podReplacementPolicy, so a second launcher starts while the first may still run.
  source: pkg/controller/mpi_job_controller.go:1528
- operator: mpi-operator
  cases: queue/freed-quota-is-not-in-use
  why: Kueue frees the quota when the job ends, and the default cleanPodPolicy leaves its workers running.
  source: pkg/apis/kubeflow/v2beta1/default.go:52
- operator: mpi-operator
  cases: deadline/set-on-a-running-job
  explored: true
  why: The deadline is copied to the launcher Job when that is made. A later change is accepted and ignored.
  source: pkg/controller/mpi_job_controller.go:1542
- operator: mpi-operator
  cases: resilience/end-outlives-a-short-ttl
  explored: true
  why: The launcher Job has the TTL, and may be deleted before the operator has seen it end. It is then made again, and the job runs twice.
  source: pkg/controller/mpi_job_controller.go:677
- operator: mpi-operator
  cases: mpi/invalid-worker-fails-the-job
  why: A worker pod that is invalid is tried again for ever, with an event and no condition.
  source: pkg/controller/mpi_job_controller.go:1021
  reports: [https://github.com/kubeflow/mpi-operator/issues/604, https://github.com/kubeflow/mpi-operator/pull/606]
- operator: mpi-operator
  cases: restart/failed-worker-is-not-ignored
  explored: true
  why: A failed worker is never replaced, and fails the job only if the kubelet evicted it.
  reports: [https://github.com/kubeflow/mpi-operator/pull/391]
- operator: mpi-operator
  cases: scale/small-job-is-not-starved
  why: Every event is queued with AddRateLimited, at 10 a second for all jobs, so a new job waits behind each change of a large one's pods.
  source: pkg/controller/mpi_job_controller.go:1228
- operator: mpi-operator
  cases: scale/many-jobs-expire
  why: The launcher Job has the TTL. With a backlog it expires before the operator has seen it end, and is made again, over and over.
  source: pkg/controller/mpi_job_controller.go:677
- operator: training-operator
  cases: scale/small-job-is-not-starved
  why: It has one thread for each kind, and creates all of a job's pods and Services in one pass, at 20 requests a second.
  source: cmd/training-operator.v1/main.go:100
  reports: [https://github.com/kubeflow/trainer/issues/1706, https://github.com/kubeflow/trainer/issues/2361]

- operator: jobset
  versions: v0.6.0
  cases: ttl/does-not-delay-stopping-pods
  why: With a TTL, a finished JobSet's Jobs run until it expires.
  reports: [https://github.com/kubernetes-sigs/jobset/pull/667]
- operator: jobset
  versions: v0.6.0
  cases: status/reapplying-changes-nothing
  why: Every apply raises the generation.
  reports: [https://github.com/kubernetes-sigs/jobset/pull/927]
- operator: jobset
  cases: [logs/kept-after-backoff-limit, logs/kept-after-deadline]
  why: Its batch Jobs delete their active pods when they fail.
  source: pkg/controller/job/job_controller.go of Kubernetes, deleteActivePods
- operator: jobset
  cases: [validation/negative-replicas, validation/no-containers]
  why: A Job template is not validated. Creating the Job fails for ever, with an event and no condition.
  reports: [https://github.com/kubernetes-sigs/jobset/issues/422]
- operator: jobset
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  source: pkg/controllers/jobset_controller.go, calculateReplicatedJobStatuses
- operator: jobset
  cases: jobset/negative-priority-gets-pods
  why: The pod webhook puts the priority in a label, whose value cannot begin with a minus sign.
  reports: [https://github.com/kubernetes-sigs/jobset/issues/1280]
- operator: jobset
  cases: jobset/negative-replicas-are-refused
  why: A negative number of Jobs is admitted, and no Job is made.
  source: api/jobset/v1alpha2/jobset_types.go:335
  reports: [https://github.com/kubernetes-sigs/jobset/pull/1279]
- operator: jobset
  cases: jobset/self-dependency-is-refused
  why: A replicated Job counts among its own predecessors, so it may depend on itself, and then never starts.
  source: pkg/webhooks/jobset_webhook.go:217
- operator: jobset
  cases: jobset/fixed-field-cannot-come-or-go
  why: The rules that make a policy immutable are on the field itself, so they do not run when it is added or removed.
  source: api/jobset/v1alpha2/jobset_types.go:130
- operator: jobset
  cases: jobset/update-cannot-name-a-missing-coordinator
  why: The coordinator may be changed, and is validated only on creation.
  source: pkg/webhooks/jobset_webhook.go:312
- operator: jobset
  cases: jobset/retained-claim-is-used-again
  why: An existing claim must equal the template exactly, though the API server has added defaults to it.
  source: pkg/webhooks/jobset_webhook.go:582
  reports: [https://github.com/kubernetes-sigs/jobset/issues/1307]
- operator: jobset
  cases: jobset/held-follower-is-told-of-its-leader
  why: The pod webhook checks a pod's node selector before its leader, so it reports the symptom.
  source: pkg/webhooks/pod_webhook.go:226
  reports: [https://github.com/kubernetes-sigs/jobset/issues/1187]
- operator: jobset
  cases: jobset/follower-moves-with-its-leader
  why: A pod that selects another domain than its leader's is treated as an error, so the code that deletes it is never reached.
  source: pkg/controllers/pod_controller.go:212
  reports: [https://github.com/kubernetes-sigs/jobset/pull/1269]
- operator: jobset
  cases: jobset/failed-leader-does-not-bar-followers
  why: A failed first pod still counts as a leader. With its replacement there are two, so the Job's other pods are refused.
  source: pkg/webhooks/pod_webhook.go:281
- operator: jobset
  cases: jobset/many-refused-jobs-are-told
  why: The errors of all Jobs go in one event, whose note is then over the API server's limit of 1 kB.
  source: pkg/controllers/jobset_controller.go:711
- operator: jobset
  cases: jobset/in-order-resume-is-told-at-once
  why: Under InOrder the Suspended condition stays true until every replicated Job has started.
  source: pkg/controllers/jobset_controller.go:622
- operator: jobset
  cases: jobset/failing-job-is-counted
  why: A Job that waits for its pods to stop before it fails is in none of the counts.
  source: pkg/controllers/jobset_controller.go:493
  reports: [https://github.com/kubernetes-sigs/jobset/issues/979]
- operator: jobset
  cases: jobset/expired-job-is-not-rerun
  why: Success is read from the Jobs that exist, so one that its own TTL has removed is made again.
  source: pkg/controllers/jobset_controller.go:990
- operator: jobset
  cases: node/deadline-ends-job-on-lost-node
  why: The deadline is a batch Job's, which is not Failed until its pods have stopped.
  source: pkg/controller/job/job_controller.go of Kubernetes, enactJobFinished
- operator: jobset
  cases: [queue/flavor-is-taken-back, jobset/resume-drops-removed-placement]
  why: On resuming, node selectors, tolerations and scheduling gates are merged into the Jobs, so those of an earlier admission stay.
  source: pkg/controllers/jobset_controller.go:665
  reports: [https://github.com/kubernetes-sigs/jobset/pull/1294]
- operator: jobset
  cases: [queue/eviction-after-restart-frees-quota, queue/restart-takes-quota-again]
  why: After a restart Kueue's webhook refuses Kueue's own lower count of reclaimable pods, and it handles the job no further.
  reports: [https://github.com/kubernetes-sigs/kueue/issues/14811, https://github.com/kubernetes-sigs/kueue/issues/14609]
- operator: jobset
  cases: suspend/exit-code-of-stopped-pod-is-no-failure
  why: A batch Job's pod failure policy also judges the pods that a suspension has stopped.
  source: Kubernetes, pkg/controller/job/job_controller.go, getFailJobMessage
  racy: true

- operator: trainer
  versions: v2.1.0
  cases: [ttl/expired-child-is-not-rerun, invariant/no-new-pod-after-the-end]
  why: The JobSet is created again after its TTL has removed it.
  reports: [https://github.com/kubeflow/trainer/issues/2981]
- operator: trainer
  versions: v2.1.0
  cases: managed-by/other-manager-is-left-alone
  why: A job of another manager is reconciled.
  reports: [https://github.com/kubeflow/trainer/pull/3681]
- operator: trainer
  cases: quota/shortage-is-in-the-status
  why: A JobSet that cannot be created gives an event, and nothing in the status.
  reports: [https://github.com/kubeflow/trainer/issues/3671]
- operator: trainer
  cases: status/listed-state-follows-resume
  why: The last condition of a resumed job is still Suspended.
  reports: [https://github.com/kubeflow/trainer/issues/3666]
- operator: trainer
  cases: validation/negative-replicas
  why: A negative numNodes is admitted.
  reports: [https://github.com/kubeflow/trainer/pull/3809]
- operator: trainer
  cases: [logs/kept-after-backoff-limit, logs/kept-after-deadline]
  why: The batch Job deletes its active pod at the backoff limit, and at the deadline Trainer deletes the JobSet.
  source: pkg/controller/trainjob_controller.go:155
- operator: trainer
  cases: deletion/foreground-waits-for-pods
  why: A job that is being deleted is still reconciled, so its JobSet is made again in the moment before the job goes.
  source: pkg/controller/trainjob_controller.go:108
  racy: true
- operator: trainer
  cases: validation/long-name-does-not-hang
  why: Names of up to 63 characters are admitted, which JobSet then refuses.
  reports: [https://github.com/kubeflow/trainer/issues/2735]
- operator: trainer
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  source: pkg/controller/trainjob_controller.go, setTrainJobStatus
- operator: trainer
  cases: deadline/refused-delete-is-retried
  why: At the deadline, an error in deleting the JobSet is only logged. The job is Failed, and its pods run on.
  reports: [https://github.com/kubeflow/trainer/issues/3994, https://github.com/kubeflow/trainer/issues/3833]
- operator: trainer
  cases: gang/finished-job-keeps-no-group
  why: The PodGroup stays for as long as the TrainJob does.
  reports: [https://github.com/kubeflow/trainer/issues/4033]
- operator: trainer
  cases: queue/flavor-is-taken-back
  why: On resuming, JobSet merges node selectors and tolerations into its Jobs, so those of an earlier admission stay.
  source: pkg/controllers/jobset_controller.go:665 of JobSet
  reports: [https://github.com/kubernetes-sigs/jobset/pull/1294]
- operator: trainer
  versions: v2.3.0
  cases: invariant/conditions-are-well-formed
  why: The status is patched with no check of its version, so a slow pass over a stale copy sets Suspended again, with a later time.
  source: pkg/controller/trainjob_controller.go:133
  racy: true
  signatures:
    invariant/conditions-are-well-formed: ["time of Suspended moved: Suspended"]
- operator: trainer
  cases: jobset/negative-priority-gets-pods
  why: JobSet's pod webhook puts the priority in a label, whose value cannot begin with a minus sign.
  reports: [https://github.com/kubernetes-sigs/jobset/issues/1280]
- operator: trainer
  cases: jobset/successor-ignores-old-jobs
  why: The status is copied from the cached JobSet of the same name, though that belongs to an earlier TrainJob.
  source: pkg/runtime/framework/plugins/jobset/jobset.go:440
- operator: trainer
  cases: suspend/exit-code-of-stopped-pod-is-no-failure
  why: A batch Job's pod failure policy also judges the pods that a suspension has stopped.
  source: Kubernetes, pkg/controller/job/job_controller.go, getFailJobMessage
  racy: true
- operator: trainer
  cases: ttl/expired-child-of-failed-job-is-not-rerun
  explored: true
  why: Each pass first takes Failed away, so once its TTL has removed the JobSet, the job starts again.
  reports: [https://github.com/kubeflow/trainer/issues/3779, https://github.com/kubeflow/trainer/issues/3737]
- operator: trainer
  versions: v2.3.0
  cases: [invariant/terminal-state-is-final, invariant/no-new-pod-after-the-end]
  why: A failed job starts again once its TTL has removed the JobSet. The case may end before these see it.
  reports: [https://github.com/kubeflow/trainer/issues/3779]
  racy: true
  signatures:
    invariant/terminal-state-is-final:
      - Failed (FailedJobs) undone, once its JobSet had gone
      - Failed (ReachedMaxRestarts) undone, once its JobSet had gone
      - Failed (FailJobSetFailurePolicyAction) undone, once its JobSet had gone
    invariant/no-new-pod-after-the-end:
      - a pod after Failed (FailedJobs), once its JobSet had gone
      - a pod after Failed (ReachedMaxRestarts), once its JobSet had gone
      - a pod after Failed (FailJobSetFailurePolicyAction), once its JobSet had gone
- operator: trainer
  cases: ttl/child-that-expires-unseen-is-not-rerun
  explored: true
  why: The runtime's TTL may remove the JobSet before Trainer has seen it end. It is then made again, and the job runs twice.
  source: pkg/controller/trainjob_controller.go:107
- operator: trainer
  cases: [trainjob/mpi-launcher-alone-is-one-node, scaling/role-with-no-replicas]
  why: With the launcher as a node, at least one more node is made, so a job of one node has two pods.
  reports: [https://github.com/kubeflow/trainer/issues/3954]
  source: pkg/runtime/framework/plugins/mpi/mpi.go:121
- operator: trainer
  cases: trainjob/mpi-takes-the-runtimes-node-count
  why: The runtime's node count goes to the Job that is marked as the trainer, which under MPI is the launcher.
  source: pkg/runtime/core/trainingruntime.go:194
- operator: trainer
  cases: trainjob/mpi-nodes-get-their-resources
  why: The resources per node reach the nodes only if the launcher runs as one.
  source: pkg/runtime/core/trainingruntime.go:201
- operator: trainer
  versions: v2.3.0
  cases: [trainjob/flux-takes-the-runtimes-node-count, invariant/no-panic]
  why: Flux reads the job's node count without checking that it is set. Every pass panics, and no JobSet is made.
  reports: [https://github.com/kubeflow/trainer/issues/3667]
  source: pkg/runtime/framework/plugins/flux/flux.go:451
- operator: trainer
  cases: trainjob/flux-shared-memory-is-writable
  why: The shared memory is mounted read-only.
  source: pkg/runtime/framework/plugins/flux/flux.go:202
- operator: trainer
  cases: trainjob/gpus-of-the-runtime-still-count
  why: The pod gets the job's resources merged with the runtime's, but processes are counted from the job's alone.
  source: pkg/runtime/framework/plugins/torch/torch.go:129
- operator: trainer
  cases: trainjob/policy-needs-no-trainer-section
  why: Torch, JAX and XGBoost look for the training container only if the job has a trainer section.
  reports: [https://github.com/kubeflow/trainer/issues/4076]
  source: pkg/runtime/framework/plugins/torch/torch.go:139
- operator: trainer
  cases: trainjob/resources-are-merged
  why: The resources per node are ignored if the runtime has no mlPolicy.
  source: pkg/runtime/core/trainingruntime.go:200
- operator: trainer
  cases: trainjob/resource-claims-are-handed-on
  why: Of the merged resources, only requests and limits are copied to the container.
  source: pkg/runtime/core/trainingruntime.go:223
- operator: trainer
  cases: trainjob/variable-from-a-file-keeps-its-source
  why: A variable's fileKeyRef is not copied, which leaves it with no source, and its Job is refused.
  source: pkg/apply/apply.go:89
- operator: trainer
  cases: trainjob/ports-of-the-runtime-are-kept
  why: Two ports without a name count as the same port, so one overwrites the other, and the JobSet is refused.
  source: pkg/apply/apply.go:66
- operator: trainer
  cases: trainjob/storage-uri-outranks-a-variable
  why: The job's variables are set after STORAGE_URI, and replace it.
  reports: [https://github.com/kubeflow/trainer/issues/3955]
  source: pkg/runtime/framework/plugins/jobset/builder.go:63
- operator: trainer
  cases: trainjob/patch-needs-its-target
  why: The patches are merged into the runtime before their targets are looked up in it, so each finds itself.
  source: pkg/runtime/core/trainingruntime.go:315
- operator: trainer
  cases: trainjob/removed-patch-leaves-no-trace
  why: Once the last pod label is gone, empty metadata is applied. The API server makes that null and refuses it, so the JobSet keeps the old patch.
  source: pkg/runtime/framework/plugins/jobset/builder.go:164
- operator: trainer
  cases: trainjob/runtime-stays-valid
  why: A TrainingRuntime is validated only when it is created.
  reports: [https://github.com/kubeflow/trainer/issues/3686]
  source: pkg/webhooks/trainingruntime_webhook.go:107
- operator: trainer
  cases: trainjob/job-resumes-without-its-runtime
  why: A change to a job is validated against the live runtime, and not the job's copy.
  reports: [https://github.com/kubeflow/trainer/issues/3923]
  source: pkg/runtime/core/trainingruntime.go:306
- operator: trainer
  cases: trainjob/runtime-changed-before-the-first-look
  why: The runtime is copied at the first pass, and the job is not validated against that copy.
  reports: [https://github.com/kubeflow/trainer/issues/3975]
  source: pkg/runtime/core/trainingruntime.go:103

- operator: volcano
  versions: v1.13.0
  cases: restart/eviction-restarts-task-once
  why: The pods that a restart deletes count as evicted, and trigger the next restart.
  reports: [https://github.com/volcano-sh/volcano/issues/4814]
- operator: volcano
  cases: deletion/name-can-be-used-again
  why: The delayed clean-up of the deleted job removes the new one from the controller's cache.
  reports: [https://github.com/volcano-sh/volcano/issues/3968, https://github.com/volcano-sh/volcano/pull/5773]
  racy: true
- operator: volcano
  cases: resilience/success-while-down
  why: A further pass over a finished job counts only the pods that it removes, which sets the counters to zero.
  reports: [https://github.com/volcano-sh/volcano/issues/4616]
  racy: true
- operator: volcano
  cases: status/reapplying-changes-nothing
  why: Defaults are added on create only. An apply takes them away, and the webhook refuses that as a change.
  reports: [https://github.com/volcano-sh/volcano/issues/2238]
- operator: volcano
  cases: [restart/on-failure-replaces-failed-pod, restart/failed-worker-is-not-ignored]
  why: A failed pod is replaced only if the job has a policy that says so.
  source: pkg/controllers/job/state/running.go:63
- operator: volcano
  cases: [disruption/finished-worker-is-not-rerun, node/finished-pod-goes-with-its-node]
  why: Any missing pod is created.
  source: pkg/controllers/job/job_controller_actions.go:476
- operator: volcano
  cases: quota/shortage-is-in-the-status
  why: A pod that cannot be created gives an event, and nothing in the status.
  source: pkg/controllers/job/job_controller_actions.go, syncJob
- operator: volcano
  cases: image/failed-pull-is-in-the-status
  why: An image that cannot be pulled shows only in the pod.
  source: pkg/controllers/job/job_controller_actions.go, syncJob
- operator: volcano
  cases: node/lost-node-does-not-hang-job
  why: A replica's pod has a fixed name, so none can replace the one that stays Terminating on a lost node.
  source: pkg/controllers/job/job_controller_actions.go:476
- operator: volcano
  cases: volcano/pod-restart-keeps-the-gang
  why: Whatever kills a pod deletes the job's PodGroup too, so the job queues again.
  reports: [https://github.com/volcano-sh/volcano/issues/5385]
- operator: volcano
  cases: [volcano/failure-while-down-follows-the-policy, volcano/completion-while-down-follows-the-policy]
  explored: true
  why: Policies answer only to a change that the controller sees happen, and not to the state in which it finds a pod.
  reports: [https://github.com/volcano-sh/volcano/issues/3967]
- operator: volcano
  cases: volcano/scale-down-sets-off-no-policy
  explored: true
  why: The pods that a scale-down deletes count as failed and as evicted.
  reports: [https://github.com/volcano-sh/volcano/issues/4072]
- operator: volcano
  cases: volcano/retries-reach-max-retry
  explored: true
  why: maxRetry counts runs, and the API's text says retries.
  reports: [https://github.com/volcano-sh/volcano/issues/2012]
- operator: volcano
  cases: volcano/exit-code-policy-sees-past-a-sidecar
  explored: true
  why: Only the exit code of the pod's first container is read.
  reports: [https://github.com/volcano-sh/volcano/issues/5452]
- operator: volcano
  cases: volcano/restart-outlives-a-stale-group
  explored: true
  why: A restart deletes the PodGroup, and that deletion wakes nothing. If the passes that follow still see the old group, none is made again, and the job hangs.
  source: pkg/controllers/job/job_controller.go:248
  racy: true

- operator: kuberay
  versions: v1.2.2
  cases: [ray/stale-cache-makes-no-second-head, invariant/one-live-pod-per-replica]
  why: Pods that the cache does not show yet are created again.
  reports: [https://github.com/ray-project/kuberay/issues/715]
- operator: kuberay
  versions: v1.3.2
  cases: ray/cluster-trouble-is-in-the-status
  why: The cluster's status is not copied to a job that is still initializing.
  reports: [https://github.com/ray-project/kuberay/pull/4191]
- operator: kuberay
  versions: v1.3.2
  cases: [ray/deleted-head-fails-job, ray/restarted-head-fails-job]
  why: A new head does not know the Ray job, and the RayJob waits for it for ever, although its submitter has ended.
  reports:
    - https://github.com/ray-project/kuberay/issues/3860
    - https://github.com/ray-project/kuberay/issues/2161
    - https://github.com/ray-project/kuberay/issues/4217
    - https://github.com/ray-project/kuberay/issues/3903
- operator: kuberay
  versions: v1.3.2
  cases: [ray/deleted-namespace-takes-cluster, ray/refused-clean-up-does-not-hold-cluster]
  why: A cluster's finalizer waits without limit for a Job that cleans up Redis, even if that Job cannot be made.
  reports:
    - https://github.com/ray-project/kuberay/issues/3388
    - https://github.com/ray-project/kuberay/issues/4721
- operator: kuberay
  versions: v1.3.2
  cases: ray/hung-submitter-does-not-hold-job
  why: A job whose driver has ended waits without limit for its submitter.
  reports:
    - https://github.com/ray-project/kuberay/issues/2359
    - https://github.com/ray-project/kuberay/issues/3553
- operator: kuberay
  versions: v1.3.2
  cases: ray/invalid-spec-fails-job
  why: An invalid job gets an event and no status.
  reports: [https://github.com/ray-project/kuberay/pull/3981]
- operator: kuberay
  versions: v1.3.2
  cases: ray/unreachable-head-fails-job
  why: A dashboard that does not answer is asked again without limit.
  reports: [https://github.com/ray-project/kuberay/pull/4916]
- operator: kuberay
  versions: v1.3.2
  cases: validation/long-name-does-not-hang
  why: The cluster's name is too long to be created, which gives an event and no status.
  source: ray-operator/controllers/ray/rayjob_controller.go, getOrCreateRayClusterInstance
- operator: kuberay
  cases: ray/failed-job-does-not-say-running
  why: At the deadline only jobDeploymentStatus changes, and jobStatus keeps what Ray last said.
  reports: [https://github.com/ray-project/kuberay/issues/2314]
- operator: kuberay
  cases: ray/lost-submitter-spares-job
  why: A failed submitter fails the job at once, although the driver runs on.
  reports: [https://github.com/ray-project/kuberay/pull/5100]
- operator: kuberay
  cases: ray/suspended-job-names-no-cluster
  why: A suspended job is initialized, with a name for its cluster, before the suspension is seen.
  reports: [https://github.com/ray-project/kuberay/issues/5293]
- operator: kuberay
  cases: ray/unmatched-deletion-rule-is-reported
  why: A job that none of its deletion rules matches keeps its cluster, and nothing says so.
  reports: [https://github.com/ray-project/kuberay/issues/5184]
- operator: kuberay
  cases: node/lost-node-does-not-hang-job
  why: KubeRay waits for the submitter's Job to be Failed, which it is not while its pod stays Terminating on a lost node.
  source: ray-operator/controllers/ray/rayjob_controller.go:1185
- operator: kuberay
  cases: validation/negative-replicas
  why: A negative count is admitted, and raised to the group's minimum.
  source: ray-operator/controllers/ray/utils/util.go, GetWorkerGroupDesiredReplicas
- operator: kuberay
  cases: [validation/no-containers, invariant/no-panic]
  why: The submitter's template is not validated. With no container in it every pass panics, and the job stays Initializing.
  source: ray-operator/controllers/ray/rayjob_controller.go:587
- operator: kuberay
  cases: image/failed-pull-is-in-the-status
  why: A submitter's image that cannot be pulled shows only in the pod.
  source: ray-operator/controllers/ray/rayjob_controller.go:1062

# Traps of real training, which follow from what each policy promises
- operator: trainer
  cases: training/exit-code/pod-deleted
  why: &peer By design, the rank that loses its peer exits with 1, which the policy takes for a permanent failure.
  source: &policy pkg/controller/job/pod_failure_policy.go of Kubernetes
- {operator: jobset, cases: training/exit-code/pod-deleted, why: *peer, source: *policy}
- {operator: training-operator, cases: training/exit-code/pod-deleted, why: *peer, source: pkg/util/train/train_util.go:24}
- operator: trainer
  cases: training/tight-limit/rank-crashes
  why: &count By design, every rank restarts after one crash, and each restart counts against the limit.
  source: &limit pkg/controller/job/job_controller.go of Kubernetes, pastBackoffLimitOnFailure
- {operator: jobset, cases: training/tight-limit/rank-crashes, why: *count, source: *limit}
- {operator: training-operator, cases: training/tight-limit/rank-crashes, why: *count, source: pkg/core/job.go:95}
- operator: trainer
  cases: training/on-failure/rank-hangs
  why: &hang By design, OnFailure restarts only a container that has ended, and the rank that hangs never does.
  source: &kubelet pkg/kubelet/container/helpers.go of Kubernetes, ShouldContainerBeRestarted
- {operator: jobset, cases: training/on-failure/rank-hangs, why: *hang, source: *kubelet}
- {operator: training-operator, cases: training/on-failure/rank-hangs, why: *hang, source: *kubelet}
- operator: trainer
  cases: &lost [training/on-failure/node-lost, training/restart-all/node-lost]
  why: &unended By design, a Job neither succeeds nor fails while a pod stays Terminating on a lost node.
  source: &finish pkg/controller/job/job_controller.go of Kubernetes, enactJobFinished
- {operator: jobset, cases: *lost, why: *unended, source: *finish}
- operator: mpi-operator
  cases: training/on-failure/node-lost
  why: A worker's pod has a fixed name, so none can replace the one that stays Terminating on a lost node.
  source: pkg/controller/mpi_job_controller.go:976
- {operator: kubernetes-job, cases: training/exit-code/pod-deleted, why: *peer, source: pkg/controller/job/pod_failure_policy.go}
- {operator: kubernetes-job, cases: training/tight-limit/rank-crashes, why: *count, source: *limit}
- {operator: kubernetes-job, cases: training/on-failure/rank-hangs, why: *hang, source: *kubelet}
- {operator: kubernetes-job, cases: training/on-failure/node-lost, why: *unended, source: *finish}
