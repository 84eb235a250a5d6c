- id: mpi-01
  kind: MPIJob
  what: "A job that asks for no retries has its launcher retried up to the Kubernetes default limit."
  needs: "A job sets backoffLimit to 0, and its launcher fails."
- id: mpi-02
  kind: MPIJob
  what: "The host discovery script also lists the workers of a job in another namespace. Reverts kubeflow/mpi-operator#622."
  needs: "Two jobs with the same name exist in different namespaces, and one is reconciled while the other has running workers."
- id: mpi-03
  kind: MPIJob
  what: "A resumed job keeps its old start time instead of getting a new one."
  needs: "A job that has started is suspended and later resumed."
- id: mpi-04
  kind: MPIJob
  what: "A worker that should run its image's entrypoint runs the SSH daemon instead, with the user's arguments passed to it."
  needs: "The first worker container sets arguments but no command."
- id: mpi-05
  kind: MPIJob
  what: "The job's Service does not publish unready pods, so a launcher that is also a worker cannot resolve its own hostname until it is ready. Reverts kubeflow/mpi-operator#703."
  needs: "A job sets runLauncherAsWorker."
- id: mpi-06
  kind: MPIJob
  what: "Pending worker pods are left behind when the job finishes or is suspended."
  needs: "A job with cleanPodPolicy Running finishes or is suspended while a worker is still Pending."
- id: mpi-07
  kind: MPIJob
  what: "The job gets a warning event that its pod template's restart policy was overridden, although the template sets none."
  needs: "The launcher is created for a job whose launcher pod template has no restart policy."
- id: mpi-08
  kind: MPIJob
  what: "A job whose name starts with a digit gets no validation error, and the operator goes on to try to create its Service. Reverts kubeflow/mpi-operator#517."
  needs: "A job has a name that starts with a digit."
- id: mpi-09
  kind: MPIJob
  what: "After a scale-down, the lowest-numbered removed worker keeps running."
  needs: "The worker count of a running job is lowered."
- id: mpi-10
  kind: MPIJob
  what: "A failed job still reports its Running condition as true."
  needs: "A job fails after it has been running."
- id: mpi-11
  kind: MPIJob
  what: "Scheduling changes made during suspension do not reach the launcher when the job resumes. Reverts kubeflow/mpi-operator#772."
  needs: "A suspended job whose launcher Job exists has its launcher's node selector, tolerations, scheduling gates, labels or annotations changed and is resumed."
- id: mpi-12
  kind: MPIJob
  what: "A deleted SSH Secret is not created again until something else about the job changes."
  needs: "The SSH Secret of an unfinished job is deleted while the job and its other objects stay unchanged."
- id: mpi-13
  kind: MPIJob
  what: "The launcher is created before the workers are ready, although the job asks it to wait."
  needs: "A job uses the WaitForWorkersReady launcher creation policy, and every worker reports a Ready condition while at least one of those is false."
- id: mpi-14
  kind: MPIJob
  what: "A launcher that is also a worker has its NVIDIA environment variables blanked, which hides its GPUs. Reverts kubeflow/mpi-operator#628."
  needs: "A job sets runLauncherAsWorker."
- id: mpi-15
  kind: MPIJob
  what: "A failed job reports the reason and message of its first failed launcher pod instead of its last."
  needs: "The launcher exceeds its backoff limit with two or more failed pods that differ in creation time and in reason or message."
- id: mpi-16
  kind: MPIJob
  what: "The launcher's restart policy defaults to Never instead of OnFailure, so a failure replaces the pod rather than restarting its container. Reverts kubeflow/mpi-operator#420."
  needs: "A job leaves the launcher's restart policy unset."
- id: mpi-17
  kind: MPIJob
  what: "The hostfile of an MPICH job lists its workers in Open MPI's format."
  needs: "A job with at least one worker sets mpiImplementation to MPICH."
- id: mpi-18
  kind: MPIJob
  what: "A job that names the MPI operator itself as its manager is ignored and gets no pods or status."
  needs: "A job sets managedBy to kubeflow.org/mpi-operator."
- id: mpi-19
  kind: MPIJob
  what: "Pods on the host network do not get the DNS policy that lets them resolve the job's hostnames. Reverts kubeflow/mpi-operator#428."
  needs: "A launcher or worker template sets hostNetwork and does not set that DNS policy itself."
- id: mpi-20
  kind: MPIJob
  what: "Any failed worker marks the job as Failed and is reported as an eviction."
  needs: "A worker pod fails for a reason other than eviction while the launcher has not finished."
