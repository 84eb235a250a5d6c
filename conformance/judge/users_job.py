"""What a trial says of the user's job file: what became of the job as written, or which policies it ran without."""

from collections.abc import Iterator

from conformance.judge.entries import ActionBegan, ActionLanded, Crashed, Entry
from conformance.judge.evaluate import Evaluation
from conformance.judge.observed import Observed
from conformance.judge.results import FileField, Outcome, Override, Reason, Shrunk, Trial
from conformance.judge.tracked import Pod
from conformance.spec import groups, manifest, paths, render
from conformance.spec.case import Outcome as Possible
from conformance.spec.groups import Documents
from conformance.spec.job import ALL, MAIN
from conformance.spec.plan import Plan, deciding_fields, policy_paths
from conformance.spec.steps import Step
from conformance.spec.workload import DEFAULT_IMAGE


class UsersJob:
    """Follows a timeline beside the referee, and adds to the trial what became of the user's job."""

    def __init__(self, observed: Observed) -> None:
        self._observed, self._plan = observed, observed.plan
        self._before: dict[str, int] | None = None  # the restarts of each live pod, when the case first acted
        self._outcomes: dict[str, Outcome] = {}  # by the verdict that it goes with
        self._unchecked = ""
        self._crashed = False

    def observe(self, entry: Entry) -> None:
        if not self._plan.case.as_written:
            return
        self._crashed |= isinstance(entry, Crashed)
        action = self._plan.steps[entry.step].action if isinstance(entry, ActionBegan | ActionLanded) else None
        if action and not (action.effects.submits or action.effects.only_waits):
            if self._before is None:
                self._before = {pod.uid: pod.restarts for pod in self._observed.pods(MAIN) if pod.live}
            # A disruption budget may refuse a drain, for one.
            if isinstance(entry, ActionLanded) and entry.rejected and not action.effects.changes_job:
                self._unchecked = f"the cluster refused to {action.words()}: {entry.rejected}"

    def decided(self, verdict: str, step: Step, since: float) -> None:
        """Takes the outcome at once, as the job goes on changing until the trial is cleared away."""
        if not (told := self._plan.case.as_written):
            return
        evaluation = Evaluation(self._observed, since)
        choices = told.passes if verdict == "pass" else told.fails if verdict == "fail" and step.is_expectation else []
        if chosen := next((each for each in choices if not each.when or evaluation.holds(each.when)), None):
            self._outcomes[verdict] = self._outcome(chosen, verdict == "pass")
        if verdict != "pass":
            self._unchecked = self._unchecked or next(self._expired_deadlines(), "")

    def annotate(self, trial: Trial) -> Trial:
        plan = self._plan
        if not (plan.template and self._observed.uids):
            return trial
        if self._unchecked and not self._crashed:
            kept = trial.model_dump(include={"variant", "seconds", "steps", "changes", "broken", "exercised"})
            return Trial(verdict="unsupported", reason=Reason.SET_UP, untestable=True, message=self._unchecked, **kept)
        trial.overrides, trial.shrunk = list(_overrides(plan)), list(_shrunk(plan))
        trial.outcome = None if self._crashed else self._outcomes.get(trial.verdict)
        return trial

    def _outcome(self, chosen: Possible, is_good: bool) -> Outcome:
        plan, pods, reason = self._plan, self._observed.pods(MAIN), self._failure()
        assert plan.users_job
        roles, fields = plan.described(MAIN), {}
        if is_good:
            details = list(self._renewals(pods))
        elif reason is not None:
            details = [reason]
        elif held := next((pod for pod in pods if pod.held_by), None):
            # No policy comes into play while the pod is still running.
            details = [
                f"the sidecar '{name}' keeps its pod running after '{held.container}' has exited"
                for name in held.held_by
            ]
            template = plan.groups(MAIN)[held.role].template
            fields = {f"{template}.spec.containers": [held.container, *held.held_by]}
        else:
            details = list(dict.fromkeys(self._troubles()))
        fields = fields or deciding_fields(plan, chosen, roles, self._reported())
        return Outcome(
            text=": ".join(filter(None, (chosen.say, "; ".join(details)))),
            role=roles[0].name if len(roles) == 1 and len(plan.groups(MAIN)) > 1 else "",
            decided_by=[FileField(path=path, value=value) for path, value in fields.items()],
        )

    def _failure(self) -> str | None:
        """Why the job failed, in the words beside its state; None if it has not."""
        job, dialect = self._observed.job(MAIN), self._plan.dialect
        if job is None or "Failed" not in job.past_states:
            return None
        holder = dialect.states["Failed"].path.rpartition(".")[0]
        reason, message = (str(paths.read(job.raw, f"{holder}.{key}") or "") for key in ("reason", "message"))
        assert self._plan.users_job
        # Each trial's copy has a name and a namespace of its own, which the user has never seen.
        message = message.replace(f"{job.raw['metadata']['namespace']}/", "")
        message = message.replace(job.name, manifest.name_of(self._plan.users_job.job))
        return f"{message} ({reason})" if message and reason else message or reason

    def _reported(self) -> str:
        """All reasons in the status of the job and what it owns. A doomed job may say why long before it fails."""
        job, found = self._observed.job(MAIN), [self._failure() or ""]
        owned = [each for each in self._observed.owned(MAIN) if not isinstance(each, Pod)]
        for each in (*owned, *filter(None, [job])):
            conditions = paths.read(each.raw, self._plan.dialect.conditions if each is job else "status.conditions")
            found += [str(condition.get("reason")) for condition in conditions or []]
        return " ".join(found)

    def _renewals(self, pods: list[Pod]) -> Iterator[str]:
        """Says how many pods started again, which decides how much work is lost."""
        before = self._before or {}
        if "Unfinished" not in self._observed.states(MAIN):
            return
        earlier = [pod for pod in pods if pod.uid in before]
        replaced = sum(not pod.live for pod in earlier)
        restarted = sum(pod.live and pod.restarts > before[pod.uid] for pod in earlier)
        untouched = len(earlier) - replaced - restarted
        for number, what in ((replaced, "replaced"), (restarted, "restarted in place"), (untouched, "left alone")):
            if number:
                amount = "its pod" if len(earlier) == 1 else f"{number} of {len(earlier)} pods"
                yield f"{amount} {'was' if number == 1 else 'were'} {what}"

    def _troubles(self) -> Iterator[str]:
        roles = self._observed.groups[MAIN]
        pods = self._observed.meant_by(MAIN, ALL)
        for pod in pods if "Unfinished" in self._observed.states(MAIN) else ():
            is_last = not any(each.label == pod.label and each.first_seen > pod.first_seen for each in pods)
            if is_last and not (pod.live and pod.phase == "Running"):
                state = "was deleted" if pod.deleted else "is Terminating" if pod.terminating else f"is {pod.summary}"
                yield (
                    f"a {roles[pod.role].name} pod {state}"
                    if len(roles) > 1 and pod.role in roles
                    else f"a pod {state}"
                )

    def _expired_deadlines(self) -> Iterator[str]:
        """A failure that the file's own deadline may have caused says nothing of the event."""
        plan = self._plan
        assert plan.users_job
        path = plan.dialect.policy.get("activeDeadlineSeconds")
        for each in (group.fill(path) for group in plan.groups(MAIN).values() if path and self._failure() is not None):
            if isinstance(seconds := plan.users_job.read(each), int) and seconds <= self._observed.now:
                yield f"{each} is {seconds}, and ran out during the test"


def _overrides(plan: Plan) -> Iterator[Override]:
    rendered, written = render.render(plan, MAIN, DEFAULT_IMAGE), plan.users_job
    ran = Documents.among([rendered.job, *rendered.supporting], plan.dialect)
    assert written and ran
    patched, roles = ran.copy(), plan.groups(MAIN).values()
    for changes in plan.case.changes():
        render.change(plan, MAIN, changes, patched)
    for path in policy_paths(plan.dialect, roles):
        value = written.read(path)
        for other in [each for each in (ran.read(path), patched.read(path)) if each != value][:1]:
            yield Override(path=path, written=value, ran=other)
    for group in plan.described(MAIN) if plan.own_nodes and not plan.case.as_written else ():
        if toleration := manifest.lost_node_toleration(written, group):
            yield Override(path=f"{group.template}.spec.tolerations", written=[toleration])


def _shrunk(plan: Plan) -> Iterator[Shrunk]:
    assert plan.users_job
    whole = {each.template: each for each in groups.of_file(plan.dialect, plan.users_job, ()).values()}
    for group in plan.groups(MAIN).values() if plan.case.as_written else ():
        if group.shrunk:
            full = whole[group.template]
            yield Shrunk(role=group.title, written=full.indexes * full.copies, ran=group.replicas)
