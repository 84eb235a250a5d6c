- id: to-01
  kind: TFJob
  what: "After a scale-down, the Service of the lowest-numbered removed replica is left behind."
  needs: "The replica count of a running job is lowered."
- id: to-02
  kind: PyTorchJob
  what: "An elastic job is not marked Succeeded when one worker succeeds, and waits for all of them. Reverts kubeflow/trainer#1752."
  needs: "An elastic job has no master, and one of its workers succeeds while another has not."
- id: to-03
  kind: TFJob
  what: "An update that changes which controller manages the job is accepted instead of rejected."
  needs: "A user sets, removes or changes managedBy on an existing job, using a supported value."
- id: to-04
  kind: PyTorchJob
  what: "A failed job still reports its Running condition as true."
  needs: "A job fails after it has been running."
- id: to-05
  kind: PyTorchJob
  what: "A job that exceeds its backoff limit or deadline loses all its pods and Services, whatever its clean-up policy says. Reverts kubeflow/trainer#3420."
  needs: "A job whose cleanPodPolicy should keep pods, such as None, exceeds backoffLimit or activeDeadlineSeconds."
- id: to-06
  kind: PyTorchJob
  what: "Worker pods lose the user's init containers and keep only the one that waits for the master."
  needs: "A job has a master, and its worker template has init containers of its own."
- id: to-07
  kind: TFJob
  what: "A replica that exits with code 128 fails the job instead of being restarted."
  needs: "A replica with the ExitCode restart policy fails with exit code 128 exactly."
- id: to-08
  kind: TFJob
  what: "A job with one training replica and an evaluator is treated as not distributed, so its pods get no TF_CONFIG."
  needs: "A job has an evaluator and exactly one other replica."
- id: to-09
  kind: PyTorchJob
  what: "A suspended job with a time to live never gets its Suspended condition. Reverts kubeflow/trainer#2243."
  needs: "An unfinished job sets ttlSecondsAfterFinished and is suspended or created suspended."
- id: to-10
  kind: PyTorchJob
  what: "The job's HorizontalPodAutoscaler keeps its old replica bounds after the job's bounds change."
  needs: "An elastic job with metrics has its minimum or maximum replicas changed while the metrics stay the same."
- id: to-11
  kind: TFJob
  what: "Pending pods and their Services are left behind when the job finishes."
  needs: "A job with cleanPodPolicy Running finishes while one of its pods is still Pending."
- id: to-12
  kind: PyTorchJob
  what: "The pods of a job without a master are not told how many processes to start on each node. Reverts kubeflow/trainer#1948."
  needs: "A job has only workers and sets nprocPerNode or relies on its default."
- id: to-13
  kind: PyTorchJob
  what: "The job gets no warning event about a pod that is stuck before it starts."
  needs: "A Pending pod reports a problem, such as being unschedulable or failing to pull its image."
- id: to-14
  kind: TFJob
  what: "A job with dynamic workers fails when one worker fails, instead of carrying on. Reverts kubeflow/trainer#1455."
  needs: "A job sets enableDynamicWorker, and a worker with the Never restart policy fails."
- id: to-15
  kind: PyTorchJob
  what: "A resumed job keeps its old start time, so time spent suspended counts towards its deadline."
  needs: "A job that has started is suspended and later resumed."
- id: to-16
  kind: PyTorchJob
  what: "A job with zero workers is accepted instead of rejected. Reverts kubeflow/trainer#2320."
  needs: "A job is submitted with its worker replica count set to 0."
- id: to-17
  kind: PyTorchJob
  what: "Container restarts are counted for each replica type separately, so a job keeps running after their total reaches the backoff limit."
  needs: "Running master and worker pods both restart containers, and together reach backoffLimit while neither type does alone."
- id: to-18
  kind: TFJob
  what: "The default port goes to the pod's first container instead of the TensorFlow container, so the replica's Service lacks it."
  needs: "A pod template lists another container before the TensorFlow container, which does not declare the job's port itself."
- id: to-19
  kind: PyTorchJob
  what: "The job is marked Failed or Restarting because of a surplus worker, although all the workers it still wants are healthy. Reverts kubeflow/trainer#1593."
  needs: "A job is scaled down, and a removed worker's pod reaches the Failed phase before it disappears."
- id: to-20
  kind: TFJob
  what: "A replica's Service exposes only the first port of the training container."
  needs: "The training container has more than one port, counting the default one."
