- id: js-01
  kind: JobSet
  what: "The headless Service selects none of the JobSet's pods, so their hostnames do not resolve."
  needs: "A JobSet with DNS hostnames sets a subdomain that differs from its name."
- id: js-02
  kind: JobSet
  what: "The remaining Jobs of a finished JobSet keep running until its time to live expires. Reverts kubernetes-sigs/jobset#667."
  needs: "A JobSet with a positive ttlSecondsAfterFinished completes or fails while some of its Jobs are still active."
- id: js-03
  kind: JobSet
  what: "Restarts that should be exempt count towards the limit, so the JobSet fails too early."
  needs: "A JobSet restarts under a rule that ignores maxRestarts, then has a failure that counts towards the limit."
- id: js-04
  kind: JobSet
  what: "A JobSet whose longest pod name is one character too long is accepted instead of rejected."
  needs: "A JobSet with an indexed Job is submitted with names that make its longest pod name exactly 64 characters."
- id: js-05
  kind: JobSet
  what: "Jobs and pods get a group index that is too high, because it also counts the Jobs of other groups."
  needs: "A replicated job is listed after one that has a different groupName."
- id: js-06
  kind: JobSet
  what: "A JobSet that is being deleted has its Jobs created again. Reverts kubernetes-sigs/jobset#562."
  needs: "An unfinished JobSet lingers after deletion, through foreground deletion or a finalizer, while its Jobs are removed."
- id: js-07
  kind: JobSet
  what: "The JobSet completes when a Job that its success policy does not target succeeds."
  needs: "The success policy uses the Any operator with named targets, and a Job outside those targets succeeds first."
- id: js-08
  kind: JobSet
  what: "A Job is not counted as ready although all the pods it runs at once are ready, which also holds up Jobs that wait for it."
  needs: "A Job has more completions than its parallelism, and its ready and succeeded pods together are fewer than its completions."
- id: js-09
  kind: JobSet
  what: "Scheduling gates added during suspension are missing from the Jobs and their pods after the JobSet resumes. Reverts kubernetes-sigs/jobset#705."
  needs: "A suspended JobSet whose Jobs exist has scheduling gates added to a pod template and is resumed."
- id: js-10
  kind: JobSet
  what: "A failed JobSet has a Failed condition but reports no terminal state."
  needs: "A JobSet fails for any reason."
- id: js-11
  kind: JobSet
  what: "A request not to publish the addresses of unready pods is overridden, in both the stored JobSet and its Service."
  needs: "A JobSet sets publishNotReadyAddresses to false."
- id: js-12
  kind: JobSet
  what: "A replicated job starts as soon as its first dependency is met, without waiting for the others."
  needs: "A replicated job has two or more dependencies, and the first listed is met before another."
- id: js-13
  kind: JobSet
  what: "The JobSet gets no warning event when one of its Jobs cannot be created. Reverts kubernetes-sigs/jobset#1076."
  needs: "The API server refuses to create a Job, for example because of a quota or an invalid template."
- id: js-14
  kind: JobSet
  what: "A blocking restart creates new Jobs while old ones are still terminating."
  needs: "A JobSet with several Jobs restarts under BlockingRecreate, and one old Job disappears before another."
- id: js-15
  kind: JobSet
  what: "A finished JobSet is deleted too early, because its time to live is counted from an event before it finished."
  needs: "A JobSet with ttlSecondsAfterFinished finishes while an older condition is still true, such as the one for a completed in-order startup."
- id: js-16
  kind: JobSet
  what: "An update that both suspends a JobSet and changes how its pods are scheduled is rejected. Reverts kubernetes-sigs/jobset#644."
  needs: "One update suspends a running JobSet and changes a pod template's node selector, tolerations, scheduling gates, labels or annotations."
- id: js-17
  kind: JobSet
  what: "In-order startup stalls behind a Job that has already succeeded, so later replicated jobs never start."
  needs: "Under the InOrder startup policy, a Job of an earlier replicated job succeeds before the later ones have all started."
- id: js-18
  kind: JobSet
  what: "A failure policy rule is skipped when the failure message matches one of its patterns other than the first."
  needs: "A rule lists several message patterns, and a Job fails with a message that matches only a later one."
- id: js-19
  kind: JobSet
  what: "A JobSet whose coordinator address is too long for a label is accepted, and its Jobs then cannot be created. Reverts kubernetes-sigs/jobset#1079."
  needs: "A JobSet sets a coordinator, and its names and subdomain make the coordinator's address longer than 63 characters."
- id: js-20
  kind: JobSet
  what: "A suspended JobSet still reports that it is restarting."
  needs: "A JobSet is suspended during a restart, before all its new Jobs are ready."
