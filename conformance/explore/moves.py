"""Where the model says that a job may stand after some moves, and so which moves can follow."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.explore.model import (
    DOWN,
    HASTE,
    KILLED,
    NODE_VERBS,
    QUOTA,
    TTL,
    Group,
    JobModel,
    Move,
    Scenario,
    World,
    role_of,
)
from conformance.explore.profile import Profile
from conformance.spec.dialect import End
from conformance.spec.model import Json

MOST_WORKERS = 3
MOST_FAILURES = 2  # a third is followed by a back-off of 40s, so it is made only where it must end the job
EXIT_CODES = (0, 1, KILLED)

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


class Forecast:
    """Plays a scenario's moves on the model, one at a time."""

    def __init__(self, scenario: Scenario, profile: Profile) -> None:
        self.scenario, self.profile = scenario, profile
        required = {str(name): Group(name) for name, layout in profile.dialect.roles.items() if layout.required}
        self.groups = required | {each.role: self._as_run(each) for each in scenario.groups}
        limit = scenario.setting("backoffLimit")
        lifecycle = profile.lifecycle(scenario.options)
        self.model = JobModel(self.groups, lifecycle, profile.hints.batch_job, None if limit is None else int(limit))
        self.past: list[Move] = []
        self.suspended = bool(scenario.setting("suspend"))
        self.workers = self.groups["worker"].replicas if "worker" in self.groups else 0
        self.worlds = self.model.start(self.suspended)
        self.before = self.worlds  # the last move
        self.failures = 0
        self.moves_since_end = 0

    def _as_run(self, group: Group) -> Group:
        """To the model, a policy that retries only with a new pod is ExitCode, for which a reaction can speak."""
        replaces_pod = self.profile.dialect.restart_policies[group.restart].replaces_pod
        return replace(group, restart="ExitCode") if replaces_pod else group

    @property
    def ends(self) -> list[End]:
        """The ends that the job may have come to."""
        return sorted({world.end for world in self.worlds if world.end})

    @property
    def going(self) -> list[World]:
        return [world for world in self.worlds if not world.end]

    @property
    def hasty(self) -> bool:
        """After a move in haste, there is no telling how many pods the operator had made or stopped."""
        return any(move.amid == HASTE for move in self.past)

    def joins_last(self, move: Move) -> bool:
        """Does this move come before the operator can have acted on the last one?"""
        return bool(self.past) and (move.amid == HASTE or move.amid == self.past[-1].amid == DOWN)

    def advance(self, move: Move) -> None:
        self.moves_since_end += bool(self.ends) and not move.pod
        races = self.joins_last(move) and (self.past[-1].pod or self.past[-1].verb == "expire")
        if races:
            after = self.model.after_both(self.before, self.past[-1], move)
        else:
            after = self.model.after(self.worlds, move)
        self.before, self.worlds = self.worlds, after
        self.past.append(move)
        self.failures += self._is_setback(move)
        self.suspended = {"suspend": True, "resume": False}.get(move.verb, self.suspended)
        self.workers = move.number if move.verb == "scale" else self.workers

    def _is_setback(self, move: Move) -> bool:
        if move.pod in ("", "all") or move.verb == "collect":
            return False
        return move.verb != "exit" or bool(move.number) or self.in_place(move)

    def in_place(self, move: Move) -> bool:
        if move.verb not in ("exit", "oom") or move.pod == "all":
            return move.verb == "crash"
        return self.groups[move.role].restarts_in_place(KILLED if move.verb == "oom" else move.number)

    def moves(self) -> Iterator[Move]:
        """Yields every move that can come next."""
        for move in self._plain_moves() if self.past else [Move("submit")]:
            yield from (replace(move, amid=amid) for amid in ("", *self._circumstances(move)))
        if self.past and self.past[-1].amid == DOWN and [move.amid for move in self.past].count(DOWN) == 1:
            yield from self._companions(self.past[-1])

    def _plain_moves(self) -> Iterator[Move]:
        dialect, scenario, hints = self.profile.dialect, self.scenario, self.profile.hints
        ttl = scenario.setting(TTL)
        if self.ends and (ttl == 0 or self.moves_since_end >= (1 if ttl else 2)):
            return
        if "suspend" in dialect.policy:
            yield Move("resume" if self.suspended else "suspend")
        # A queue admits a job at one size, and a trial has nodes for one.
        fixed = any(hints.options[name].fixed_size for name in scenario.options) or scenario.queued
        fixed = fixed or any(move.verb in NODE_VERBS for move in self.past)
        if "scaling" in dialect.features and scenario.group("worker") and not fixed:
            yield from (Move("scale", number=n) for n in range(1, MOST_WORKERS + 1) if n != self.workers)
        yield Move("touch")
        # A restart that may or may not be under way could take the pod from under a move.
        if self.suspended or self.hasty or len({world.restarts for world in self.going}) != 1:
            return
        for move in self._moves_of_pods():
            is_due = self.failures < MOST_FAILURES or not self._is_setback(move)
            if self.ends and (move.verb != "exit" or move.pod == "all"):  # only this can be told to mind an end
                continue
            if is_due or all(world.end for world in self.model.after(self.worlds, move)):
                yield move
        if "activeDeadlineSeconds" in dialect.policy and not (hints.fixed_deadline or self.ends or scenario.queued):
            yield Move("expire")

    def _moves_of_pods(self) -> Iterator[Move]:
        """A move may only name a pod that stands alike in every world."""
        stands = {
            it.name: {(world[it.name].phase, world[it.name].runs) for world in self.going}
            for it in self.going[0].named()
        }
        phases = {pod: ways.pop()[0] if len(ways) == 1 else None for pod, ways in stands.items()}
        can_end = all(group.restart != "Always" for group in self.groups.values())
        finishing = "workers-finish" not in self.profile.dialect.lacks
        # A pod that has ended may share its node with another.
        has_nodes = self.profile.nodes and not any(move.verb == "scale" for move in self.past)
        has_nodes = has_nodes and all(each == "running" for each in phases.values())
        if can_end and finishing and all(each in ("running", "succeeded") for each in phases.values()):
            yield Move("exit", "all")
        for pod, phase in phases.items():
            group = self.scenario.group(role_of(pod))
            if group and phase == "succeeded":
                yield Move("collect", pod)
            elif group and phase == "running":
                yield from (Move("exit", pod, code) for code in EXIT_CODES if code or finishing or pod == "leader")
                yield from (Move(verb, pod) for verb in ("oom", "delete", "evict", "overrun"))
                yield from (Move(verb, pod) for verb in NODE_VERBS if has_nodes)
                yield from [Move("crash", pod)] * (group.sidecar == "native-sidecar")

    def _companions(self, last: Move) -> Iterator[Move]:
        """Yields a second exit while the operator is down, of a pod that no batch Job stops meanwhile."""
        if last.pod == "all" or self.failures > MOST_FAILURES - 1 or any(world.end for world in self.before):
            return
        codes = [code for code in EXIT_CODES if code or "workers-finish" not in self.profile.dialect.lacks]
        for pod in (each.name for each in next(iter(self.before)).named()):
            role = role_of(pod)
            is_apart = pod != last.pod and not (role == last.role and role in self.model.batch_roles)
            if is_apart and self.scenario.group(role) and all(each[pod].phase == "running" for each in self.before):
                yield from (Move("exit", pod, code, DOWN) for code in codes)

    def _circumstances(self, move: Move) -> Iterator[str]:
        """Yields what the move can happen amid: at most one thing a scenario, and no fault that may meet no request."""
        if any(each.amid for each in self.past):
            return
        if self.scenario.queued and not move.pod:  # there is no telling when the queue acts
            return
        stops_the_clock = move.verb == "suspend" and any(each.verb == "expire" for each in self.past[-1:])
        if self.past and not move.pod and move.verb != "touch" and not stops_the_clock:
            yield HASTE
        if self.ends:
            return
        if move.pod and self.profile.kills:  # a job cannot be changed while its webhook is down
            yield DOWN
        if move.verb in ("touch", "expire", "collect") or (self.suspended and move.verb != "resume"):
            return
        grows = move.verb in ("submit", "resume") or (move.verb == "scale" and move.number > self.workers)
        if grows or move.verb in ("delete", "evict"):
            yield QUOTA
        if self.profile.faults and not self.in_place(move):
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


def forecast(scenario: Scenario, profile: Profile) -> Forecast:
    state = Forecast(scenario, profile)
    for move in scenario.moves:
        state.advance(move)
    return state


def is_playable(scenario: Scenario, profile: Profile) -> bool:
    """Can the API express this job, and can each move follow the last?"""
    if not (_is_expressible(scenario, profile) and all(_fits(name, scenario, profile) for name in scenario.options)):
        return False
    state = Forecast(scenario, profile)
    for move in scenario.moves:
        if move not in state.moves():
            return False
        state.advance(move)
    return bool(scenario.moves)


def _is_expressible(scenario: Scenario, profile: Profile) -> bool:
    dialect, roles = profile.dialect, {each.role for each in scenario.groups}
    return (
        bool(roles & {*dialect.roles})
        and roles <= {*dialect.roles, *profile.hints.other_roles}
        and not (dialect.one_role and len(roles) > 1)
        and all(each.restart in dialect.restart_policies for each in scenario.groups)
        and (not scenario.queued or (profile.queue and "suspend" in dialect.policy))
        and all(name in dialect.policy for name, _ in scenario.policy)
    )


def _fits(name: str, scenario: Scenario, profile: Profile) -> bool:
    """Two options cannot both say when the job succeeds, or give one field two values."""
    options = profile.hints.options
    if not options.keys() >= {*scenario.options}:
        return False
    option, others = options[name], [options[each] for each in scenario.options if each != name]
    return (
        all(map(scenario.group, option.roles))
        and all(each.restart in (option.restart_policies or [each.restart]) for each in scenario.groups)
        and {*option.excludes}.isdisjoint(scenario.options)
        and not any(option.succeeds and other.succeeds for other in others)
        and all(other.fields.get(path, value) == value for other in others for path, value in option.fields.items())
    )
