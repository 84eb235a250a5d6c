"""The steps `rank`, for a job that really trains, and `peersExit`, which makes scripted ranks die as real ones do."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal

from conformance.cluster import disruption
from conformance.errors import InfrastructureError
from conformance.judge.tracked import Pod
from conformance.spec import groups
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, JobChanges, PodChanges, Pods, pods_name
from conformance.spec.model import Model
from conformance.spec.plan import Plan
from conformance.spec.shell import Shell
from conformance.trial.targets import find_pods, is_running

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

# Enough for PyTorch, and half of what the program takes when it is told to run out of memory.
_LIMITED = PodChanges(container={"resources": {"requests": {"memory": "256Mi"}, "limits": {"memory": "1Gi"}}})
_WORDS = {"crash": "crashes", "oom": "runs out of memory", "hang": "hangs", "continue": "lets the training go on"}


@register("rank")
class Rank(Action, Model):
    """Tell the rank in a pod what to do, while the training is held."""

    of: str = MAIN
    pod: Pods
    do: Literal["crash", "oom", "hang", "continue"]
    """`oom` gives its role a memory limit, which it then goes over. `continue` ends the hold for all ranks."""

    @property
    def effects(self) -> Effects:
        prepares = JobChanges(roles={self.pod: _LIMITED}) if self.do == "oom" else None
        return Effects(job=self.of, pods=(self.pod,), trains=True, prepares=prepares)

    def words(self) -> str:
        return f"{pods_name(self.pod, self.of)} {_WORDS[self.do]}"

    def perform(self, trial: "ActiveTrial") -> None:
        def answers() -> int:
            return sum(each.event == "told" for each in trial.observed.reports)

        before = answers()
        for pod in find_pods(trial, self.of, self.pod, is_running):
            disruption.tell_exit(trial.api, pod.raw, pod.container, self.do)
        trial.require(
            lambda: answers() > before, trial.timing.watch, "the training is not held: the rank did not answer"
        )


@register("peersExit")
class PeersExit(Action, Model):
    """Have the other scripted ranks exit with 1, as real ones do when the last action has taken this one away."""

    shorthand: ClassVar[str] = "pod"

    of: str = MAIN
    pod: Pods

    @property
    def effects(self) -> Effects:
        return Effects(job=self.of, pods=(self.pod,), steers=True, seconds=3)

    def words(self) -> str:
        return f"any rank that depends on {pods_name(self.pod, self.of)} exits with 1"

    def by_hand(self, shell: Shell) -> str:
        return super().by_hand(shell) if self._doomed_roles(shell.plan) else ":"

    def perform(self, trial: "ActiveTrial") -> None:
        fault, hit = trial.observed.acted_at[-2], trial.pods(self.of, self.pod)
        pods = [pod for role in self._doomed_roles(trial.plan) for pod in trial.pods(self.of, role)]
        peers = [(pod, pod.restarts) for pod in pods if pod.first_seen < fault and pod not in hit and is_running(pod)]
        for pod, restarts in peers:
            try:
                disruption.tell_exit(trial.api, pod.raw, pod.container, 1)
            except InfrastructureError:  # the operator may have got there first
                if not trial.pause(partial(_has_ended, pod, restarts), trial.timing.pod_removal):
                    raise
        trial.require(
            lambda: all(_has_ended(*each) for each in peers), trial.timing.given, "the node did not report the exit"
        )

    def _doomed_roles(self, plan: Plan) -> list[str]:
        """A launcher dies in place of its ranks' pods. The pods of a user's file may not depend on each other."""
        training, written, roles = plan.dialect.training, plan.users_job, plan.groups(self.of)
        if plan.case.as_written and written:
            if not training or (training.outlive_by and written.read(training.outlive_by)):
                return []
            if training.meet_by and not written.read(training.meet_by):
                return []
        return [each.key for each in groups.launchers(roles) or groups.ranked(roles)]


def _has_ended(pod: Pod, restarts: int) -> bool:
    return pod.restarts > restarts or not is_running(pod)
