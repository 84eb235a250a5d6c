"""Scenarios, and an executable model of what a job may do in one.

A scenario is a job and the moves that happen to it, in a form that is easy to vary. From one world and a move, the
model gives every world that the API's documents allow next; where they leave a choice, or say nothing, there are
several. What differs between APIs is in `Lifecycle`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from conformance.spec.dialect import End, Event, Goal, Lifecycle, Reaction, Response
from conformance.spec.job import RestartPolicy

# The plainest first.
PodVerb = Literal["exit", "oom", "crash", "collect", "delete", "evict", "preempt", "drain", "lose", "overrun"]
Verb = Literal["submit", "touch", PodVerb, "suspend", "resume", "scale", "expire"]
NODE_VERBS: tuple[Verb, ...] = ("preempt", "drain", "lose")
DISRUPTIONS: tuple[Verb, ...] = ("evict", *NODE_VERBS)
Sidecar = Literal["", "sidecar", "native-sidecar"]

# What a move can happen amid, besides an API fault.
HASTE = "in-haste"  # before the last move has taken effect
DOWN = "operator-down"
QUOTA = "quota"

TTL = "ttlSecondsAfterFinished"

FIRST_SIGNAL_CODE = 128
KILLED, TERMINATED = 137, 143

# `collected` has succeeded, and its pod may be gone. `idle` should run, but the job is suspended or it is not its turn.
Phase = Literal["idle", "running", "succeeded", "collected", "failed", "surplus"]
_DONE = ("succeeded", "collected")


def role_of(pod: str) -> str:
    return pod.partition("-")[0]


@dataclass(frozen=True)
class Move:
    """One thing that happens to a job.

    `overrun` is a pod's deadline, which leaves it Failed, and `expire` is the job's. `crash` is of a native sidecar,
    and `collect` deletes a pod that has succeeded.
    """

    verb: Verb
    pod: str = ""
    number: int = 0  # an exit code, or how many workers to have
    amid: str = ""

    @property
    def role(self) -> str:
        return role_of(self.pod)


@dataclass(frozen=True)
class Group:
    """The replicas of one role."""

    role: str
    replicas: int = 1
    restart: RestartPolicy = "Never"
    slow: bool = False  # ignores SIGTERM
    sidecar: Sidecar = ""  # an ordinary one exits with 0 just before the main container ends

    def names(self, copies: int = 1) -> list[str]:
        return [self.role] if self.role == "leader" else [f"{self.role}-{n}" for n in range(self.replicas * copies)]

    def restarts_in_place(self, code: int) -> bool:
        return self.restart == "Always" or (self.restart == "OnFailure" and code != 0)


@dataclass(frozen=True)
class Scenario:
    dialect: str
    groups: tuple[Group, ...]
    moves: tuple[Move, ...]  # the first is the submit
    policy: tuple[tuple[str, int | str], ...] = ()
    options: tuple[str, ...] = ()
    rule: str = ""  # the one rule to check; a search checks all that apply
    queued: bool = False  # a queue suspends and resumes it

    def group(self, role: str) -> Group | None:
        return next((each for each in self.groups if each.role == role), None)

    def setting(self, name: str) -> int | str | None:
        return dict(self.policy).get(name)


@dataclass(frozen=True)
class Replica:
    name: str
    phase: Phase = "idle"
    runs: int = 0  # pods, and restarts within them
    # A batch Job holds two counts against its limit, each on its own. Other APIs do not say what they count.
    restarts: int = 0  # within its live pod
    failed_pods: int = 0
    charges: int = 0  # all that any reading could count

    @property
    def role(self) -> str:
        return role_of(self.name)


@dataclass(frozen=True)
class World:
    replicas: tuple[Replica, ...]
    suspended: bool = False
    end: End | None = None
    restarts: int = 0  # by a reaction
    counted_restarts: int = 0
    resized: bool = False

    def __getitem__(self, name: str) -> Replica:
        return next(each for each in self.replicas if each.name == name)

    def named(self, pods: str = "all") -> list[Replica]:
        return [each for each in self.replicas if pods in ("all", each.name, each.role) and each.phase != "surplus"]

    def having(self, *changed: Replica) -> "World":
        replicas = {each.name: each for each in (*self.replicas, *changed)}
        return replace(self, replicas=tuple(replicas.values()))


def _with_phase(replicas: Iterable[Replica], phase: Phase) -> list[Replica]:
    return [replace(each, phase=phase, restarts=0) for each in replicas]


def _pod_by_pod(world: World, move: Move) -> list[Move]:
    """A move of every pod does not reach one that a later move adds."""
    return [replace(move, pod=each.name) for each in world.named()] if move.pod == "all" else [move]


@dataclass(frozen=True)
class JobModel:
    groups: Mapping[str, Group]
    lifecycle: Lifecycle
    batch_roles: Collection[str] = ()  # those whose pods a batch Job makes
    backoff_limit: int | None = None

    def start(self, suspended: bool = False) -> set[World]:
        names = [name for role, each in self.groups.items() for name in each.names(self.lifecycle.copies.get(role, 1))]
        return self._settle(World(tuple(map(Replica, names)), suspended))

    def after(self, worlds: Iterable[World], move: Move) -> set[World]:
        """Returns the worlds that may follow a move. A job that has ended stays as it is."""
        played = (each for world in worlds for each in ({world} if world.end else self._play(world, move)))
        return {each for world in played for each in self._settle(world)}

    def after_both(self, worlds: Collection[World], first: Move, second: Move) -> set[World]:
        """The operator may learn of two moves in either order, and a restart for one may undo the other."""
        results: set[World] = set()
        for world in worlds:
            for one, other in ((first, second), (second, first)):
                between = self.after([world], one)
                results |= reduce(self.after, _pod_by_pod(world, other), between)
                results |= {each for each in between if other.pod and each.restarts > world.restarts}
        return results

    def _play(self, world: World, move: Move) -> set[World]:
        match move.verb:
            case "expire":
                return {replace(world, end="Failed")}
            case "suspend":
                return self._suspend(world)
            case "resume":
                return {replace(world, suspended=False)}
            case "scale":
                return {self._scale(world, move.number)}
            case "collect":
                return {world.having(*_with_phase(world.named(move.pod), "collected"))}
        running = [each for each in world.named(move.pod) if each.phase == "running"]
        if move.pod == "all":
            return {world.having(*_with_phase(running, "succeeded"))}
        return self._hit(world, running[0], move) if running else {world}

    def _suspend(self, world: World) -> set[World]:
        """Its pods' stopping is no failure. Only a batch Job promises to remember which had ended."""
        running = [each for each in world.replicas if each.phase == "running"]
        done = [each for each in world.replicas if each.phase == "succeeded"]
        worlds = {replace(world, suspended=True).having(*_with_phase(running, "idle"), *_with_phase(done, "collected"))}
        for each in world.named():
            if each.role not in self.batch_roles:
                forgotten = replace(each, phase="idle", restarts=0, failed_pods=0)
                worlds |= {other.having(forgotten) for other in worlds}
        return worlds

    def _scale(self, world: World, count: int) -> World:
        wanted = replace(self.groups["worker"], replicas=count).names()
        had = {each.name: each for each in world.replicas}
        surplus = [replace(each, failed_pods=0) for each in world.named("worker") if each.name not in wanted]
        added = [had.get(name, Replica(name)) for name in wanted if not world.named(name)]
        return replace(world, resized=True).having(*_with_phase(surplus, "surplus"), *_with_phase(added, "idle"))

    def _hit(self, world: World, pod: Replica, move: Move) -> set[World]:
        if move.verb == "crash":  # of a native sidecar, whose restarts a batch Job counts
            return self._within_limit(world, replace(pod, charges=pod.charges + 1), in_place=True)
        if move.verb == "overrun":
            return self._fail(world, pod, TERMINATED)
        if move.verb not in ("exit", "oom"):
            return self._remove(world, pod, move.verb in DISRUPTIONS)
        code = KILLED if move.verb == "oom" else move.number
        if self.groups[pod.role].restarts_in_place(code):
            again = replace(pod, runs=pod.runs + 1, restarts=pod.restarts + 1, charges=pod.charges + 1)
            return self._within_limit(world, again, in_place=True)
        return self._fail(world, pod, code) if code else {world.having(*_with_phase([pod], "succeeded"))}

    def _fail(self, world: World, pod: Replica, code: int) -> set[World]:
        if reaction := self._reaction(pod, {"failure"}, code):
            return self._react(world, pod, reaction)
        restart = self.groups[pod.role].restart
        if restart == "ExitCode" and code < FIRST_SIGNAL_CODE:
            return self._defeat(world, pod, "permanent-code")
        if restart == "Never" and pod.role not in self.batch_roles:
            return self._defeat(world, pod)
        return self._replace(world, replace(pod, failed_pods=pod.failed_pods + 1))

    def _remove(self, world: World, pod: Replica, disrupted: bool) -> set[World]:
        """A pod that is removed also fails, for a moment, and an operator may or may not see that."""
        reaction = self._reaction(pod, {"removal", "disruption"} if disrupted else {"removal"})
        if pod.role in self.batch_roles:  # which is documented to count it as failed
            return self._react(world, pod, reaction) if reaction else self._fail(world, pod, TERMINATED)
        worlds = self._react(world, pod, reaction) if reaction else self._replace(world, pod)
        # A failed pod that is gone cannot stay.
        failed = (each for other in self._fail(world, pod, TERMINATED) for each in self._settle(other))
        worlds |= {each for each in failed if each.end or each[pod.name].phase != "failed"}
        # It may have been replaced already when the reaction comes.
        late = [each for each in worlds if each.restarts > world.restarts or (reaction and each.end)]
        return worlds | {each.having(replace(each[pod.name], runs=each[pod.name].runs + 1)) for each in late}

    def _replace(self, world: World, pod: Replica) -> set[World]:
        return self._within_limit(world, replace(pod, phase="idle", restarts=0, charges=pod.charges + 1))

    def _within_limit(self, world: World, pod: Replica, in_place: bool = False) -> set[World]:
        """A job may fail once restarts in place reach the limit, as a batch Job does, and must once it is passed."""
        world = world.having(pod)
        if (limit := self._limit(pod)) is None:
            return {world}
        peers = [each for each in world.replicas if self._share_limit(each, pod)]
        counted = [each for each in peers if each.role not in self.lifecycle.unlimited]
        may = sum(each.charges for each in peers) + (in_place or any(each.restarts for each in peers)) > limit
        must = max(sum(each.restarts for each in counted), sum(each.failed_pods for each in counted)) > limit
        spent = self._defeat(world, pod) if pod.role in self.batch_roles else {replace(world, end="Failed")}
        return spent if must else spent | {world} if may else {world}

    def _limit(self, pod: Replica) -> int | None:
        """The dialects of batch Jobs say Never with a limit of 0, unless the case gives one."""
        if self.backoff_limit is not None or pod.role not in self.batch_roles:
            return self.backoff_limit
        roles = [pod.role] if self.lifecycle.limit_per_copy else self.groups
        return 0 if any(self.groups[role].restart == "Never" for role in roles) else None

    def _share_limit(self, one: Replica, other: Replica) -> bool:
        return not self.lifecycle.limit_per_copy or self._copy(one) == self._copy(other)

    def _copy(self, pod: Replica) -> tuple[str, int]:
        index = int(pod.name.partition("-")[2] or 0)
        return pod.role, index // self.groups[pod.role].replicas if pod.role in self.lifecycle.copies else 0

    def _defeat(self, world: World, pod: Replica, *events: Event) -> set[World]:
        reaction = self._reaction(pod, {"defeat", *events})
        return self._react(world, pod, reaction) if reaction else {replace(world, end="Failed")}

    def _reaction(self, pod: Replica, events: set[Event], code: int | None = None) -> Reaction | None:
        for each in self.lifecycle.reactions:
            is_for_role = not each.roles or pod.role in each.roles
            if each.when in events and is_for_role and (not each.codes or code in each.codes):
                return each
        return None

    def _react(self, world: World, pod: Replica, reaction: Reaction) -> set[World]:
        return {self._respond(world, pod, response, reaction.free) for response in reaction.do}

    def _respond(self, world: World, pod: Replica, response: Response, free: bool) -> World:
        if response in ("stay", "replace"):
            return world.having(*_with_phase([pod], "failed" if response == "stay" else "idle"))
        if response == "fail" or (not free and world.counted_restarts >= self.lifecycle.max_restarts):
            return replace(world, end="Failed")
        pods = world.named({"restart-pod": pod.name, "restart-role": pod.role, "restart-job": "all"}[response])
        world = replace(world, restarts=world.restarts + 1, counted_restarts=world.counted_restarts + (not free))
        return world.having(*(Replica(each.name, runs=each.runs) for each in pods))

    def _settle(self, world: World) -> set[World]:
        """Ends the job if it is over, and otherwise starts what is due."""
        if world.end:
            return {world}
        due = [] if world.suspended else [each for each in world.named() if self._is_due(world, each)]
        started = world.having(*(replace(each, phase="running", runs=each.runs + 1) for each in due))
        ends: list[End] = []
        over = not any(each.phase in ("idle", "running") for each in started.named())
        goal = next(each for each in self.lifecycle.succeeds if world.named(each.of))
        if self._is_met(goal, world) and (over or not goal.waits):
            ends = ["Succeeded"]
        elif over:  # no API says what becomes of its thresholds when the job is resized
            ends = ["Succeeded", "Failed"] if world.resized else self.lifecycle.stranded
        # A suspended job may be left as it is until it is resumed.
        return {replace(started, end=end) for end in ends} | ({started} if world.suspended or not ends else set())

    def _is_due(self, world: World, pod: Replica) -> bool:
        first = self.lifecycle.starts_after.get(pod.role)
        return pod.phase == "idle" and all(each.phase in _DONE for each in (world.named(first) if first else ()))

    def _is_met(self, goal: Goal, world: World) -> bool:
        pods = world.named(goal.of)
        if goal.any_copy:
            return bool({*map(self._copy, pods)} - {self._copy(each) for each in pods if each.phase not in _DONE})
        return sum(each.phase in _DONE for each in pods) >= (goal.count or len(pods))
