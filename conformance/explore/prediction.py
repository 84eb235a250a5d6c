"""A cautious guess at where a job stands after some moves, and so which moves can follow.

It never decides a verdict: where it guesses wrong, a `given` step is not met and the scenario is an `error`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conformance.explore.profile import Option, Profile
from conformance.explore.scenario import DOWN, HASTE, QUOTA, TTL, Group, Move, Scenario
from conformance.spec.job import RoleName
from conformance.spec.model import Json

MOST_WORKERS = 3
MOST_FAILURES = 2  # a third would be followed by a back-off of 40s
EXIT_CODES = (0, 1, 137)

STATUS_FAULTS: dict[str, Json] = {
    "status-conflict": {"reject": "update", "resource": "job/status", "status": 409, "times": 2},
    "status-reply-lost": {"loseReply": "update", "resource": "job/status"},
    "stale-job": {"delayWatch": "2s", "resource": "job"},
    "stale-child": {"delayWatch": "2s", "resource": "child"},
}
CREATE_FAULTS: dict[str, Json] = {
    "create-refused": {"reject": "create", "resource": "child", "times": 2},
    "create-reply-lost": {"loseReply": "create", "resource": "child"},
    "watch-cut": {"cutWatch": True, "resource": "child"},
}
POD_FAULTS: dict[str, Json] = {
    "pod-refused": {"reject": "create", "resource": "pods", "times": 2},
    "stale-pods": {"delayWatch": "2s", "resource": "pods"},
}
DELETE_FAULTS: dict[str, Json] = {"delete-refused": {"reject": "delete", "resource": "pods", "times": 2}}
FAULTS = STATUS_FAULTS | CREATE_FAULTS | POD_FAULTS | DELETE_FAULTS


@dataclass
class Prediction:
    scenario: Scenario
    profile: Profile
    past: list[Move] = field(default_factory=list)
    succeeded: set[str] = field(default_factory=set)  # an API may or may not run these again
    collected: set[str] = field(default_factory=set)  # succeeded, but their pods may be gone
    abandoned: set[str] = field(default_factory=set)  # failed, and the API may leave them so
    failures: int = 0
    ended_at: int | None = None  # how many moves there had been when the job may have ended

    def __post_init__(self) -> None:
        dialect, scenario = self.profile.dialect, self.scenario
        required = {name: Group(name) for name, layout in dialect.roles.items() if layout.required}
        self.groups: dict[RoleName, Group] = required | {each.role: each for each in scenario.groups}
        self.suspended = bool(scenario.setting("suspend"))
        self.options: list[Option] = [self.profile.hints.options[name] for name in scenario.options]

    @property
    def over(self) -> bool:
        return self.ended_at is not None

    def replicas(self, role: str = "all") -> list[str]:
        workers = self.groups["worker"].replicas if "worker" in self.groups else 0
        names = ["leader"] * ("leader" in self.groups) + [f"worker-{index}" for index in range(workers)]
        return [name for name in names if role in ("all", name, name.partition("-")[0])]

    def _group(self, pod: str) -> Group:
        return self.groups["leader" if pod == "leader" else "worker"]

    def moves(self) -> Iterator[Move]:
        """Every move that can come next."""
        for move in self._plain_moves() if self.past else [Move("submit")]:
            yield from (replace(move, amid=amid) for amid in ("", *self._circumstances(move)))

    def _plain_moves(self) -> Iterator[Move]:
        dialect, scenario = self.profile.dialect, self.scenario
        ttl = scenario.setting(TTL)
        if self.over and (ttl == 0 or len(self.past) - (self.ended_at or 0) >= (1 if ttl else 2)):
            return
        if "suspend" in dialect.policy:
            yield Move("resume" if self.suspended else "suspend")
        if "scaling" in dialect.features and (workers := scenario.group("worker") and self.groups["worker"].replicas):
            yield from (Move("scale", number=n) for n in range(1, MOST_WORKERS + 1) if n != workers)
        yield Move("touch")
        if self.over or self.suspended or any(move.amid == HASTE for move in self.past):
            return
        if "activeDeadlineSeconds" in dialect.policy and not self.profile.hints.fixed_deadline:
            yield Move("expire")
        if not (self.collected or self.abandoned):
            yield Move("exit", "all")
        for pod in self.replicas():
            if not scenario.group(self._group(pod).role) or pod in self.collected | self.abandoned:
                continue
            yield from [Move("delete", pod)] if pod in self.succeeded else self._moves_of_running(pod)

    def _moves_of_running(self, pod: str) -> Iterator[Move]:
        yield Move("exit", pod)
        if self.failures < MOST_FAILURES:
            yield from (Move("exit", pod, code) for code in EXIT_CODES if code)
            yield from (Move("delete", pod), Move("evict", pod), Move("overrun", pod))

    def _circumstances(self, move: Move) -> Iterator[str]:
        """At most one in a scenario, and only a fault that is sure to meet a request."""
        if any(each.amid for each in self.past):
            return
        if self.past and not move.pod and move.verb != "touch":
            yield HASTE
        if self.over and self.scenario.setting(TTL):
            return
        if move.pod and self.profile.kills:  # a job cannot be changed while its webhook is down
            yield DOWN
        if self.over or move.verb in ("touch", "expire") or (self.suspended and move.verb != "resume"):
            return
        workers = len(self.replicas("worker"))
        grows = move.verb in ("submit", "resume") or (move.verb == "scale" and move.number > workers)
        if grows or move.verb in ("delete", "evict"):
            yield QUOTA
        if self.profile.faults and not self._restarts_in_place(move) and move.pod not in self.succeeded:
            yield from self._faults(move, grows)

    def _faults(self, move: Move, grows: bool) -> Iterator[str]:
        indirect = self.profile.hints.batch_job if self.profile.dialect.owners else []
        direct = (move.role or "worker") not in indirect and (move.role or "worker") in self.groups
        yield from (name for name in STATUS_FAULTS if name != "stale-child" or move.verb == "submit" or not direct)
        if move.verb == "submit":
            yield from CREATE_FAULTS
        elif direct:
            yield "stale-pods"
            if grows:
                yield "pod-refused"
            elif move.verb in ("suspend", "scale"):
                yield "delete-refused"

    def _restarts_in_place(self, move: Move) -> bool:
        policies = {self._group(pod).restart for pod in self.replicas(move.pod)} if move.verb == "exit" else set()
        return "Always" in policies or ("OnFailure" in policies and move.number != 0)

    def advance(self, move: Move) -> None:
        self.past.append(move)
        ends = move.verb == "expire"
        if move.verb in ("suspend", "resume"):
            self.suspended = move.verb == "suspend"
            self.collected |= self.succeeded
        elif move.verb == "scale":
            self.groups["worker"] = replace(self.groups["worker"], replicas=move.number)
            self.collected |= self.succeeded - {*self.replicas()}
        elif move.pod in self.succeeded:
            self.collected.add(move.pod)
        elif move.verb == "exit" and not move.number:
            ends = self._succeed(move)
        elif move.pod:
            ends = self._fail(move)
        if (ends or {*self.replicas()} <= self.succeeded | self.abandoned) and not self.over:
            self.ended_at = len(self.past)

    def _succeed(self, move: Move) -> bool:
        pods = {pod for pod in self.replicas(move.pod) if self._group(pod).restart != "Always"}
        self.succeeded |= pods
        if self._restarts_in_place(move):
            self.failures += 1
            if self.scenario.setting("backoffLimit") is not None:
                return True
        decides = "leader-decides" in self.profile.dialect.features and self.replicas()[0] in pods
        return decides or (bool(pods) and any(option.ends_early for option in self.options))

    def _fail(self, move: Move) -> bool:
        self.failures += 1
        features, restart = self.profile.dialect.features, self._group(move.pod).restart
        limit = self.scenario.setting("backoffLimit")
        spent = isinstance(limit, int) and self.failures >= limit
        if self._restarts_in_place(move):
            return spent
        if any(option.retries for option in self.options):
            self.collected |= self.succeeded
            return False
        matters = "worker-failure-fails-job" in features and not any(each.tolerates_failure for each in self.options)
        if not (matters or (move.role == "leader" and "leader-decides" in features)):
            if move.verb in ("exit", "overrun"):
                self.abandoned.add(move.pod)
            return spent or move.verb == "overrun"
        return spent or restart == "Never" or (restart == "ExitCode" and move.number == 1)


def prediction(scenario: Scenario, profile: Profile) -> Prediction:
    state = Prediction(scenario, profile)
    for move in scenario.moves:
        state.advance(move)
    return state


def is_playable(scenario: Scenario, profile: Profile) -> bool:
    """Can the API express this job, and can each move follow the last?"""
    dialect, roles = profile.dialect, {each.role for each in scenario.groups}
    if not (roles and roles <= dialect.roles.keys()) or (dialect.one_role and len(roles) > 1):
        return False
    if any(each.restart not in dialect.restart_policies for each in scenario.groups):
        return False
    if any(name not in dialect.policy for name, _ in scenario.policy):
        return False
    for name in scenario.options:
        option = profile.hints.options.get(name)
        if not (option and roles.issuperset(option.roles) and {*option.excludes}.isdisjoint(scenario.options)):
            return False
    state = Prediction(scenario, profile)
    for move in scenario.moves:
        if move not in state.moves():
            return False
        state.advance(move)
    return bool(scenario.moves)
