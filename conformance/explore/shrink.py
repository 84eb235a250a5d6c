"""Making a failing scenario smaller. A trial is slow but many run at once, so each round tries many candidates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from conformance.explore.casefile import applies
from conformance.explore.causes import ingredients
from conformance.explore.generate import TTL_SECONDS
from conformance.explore.model import KILLED
from conformance.explore.moves import is_playable
from conformance.explore.profile import Profile
from conformance.explore.rules import TTL_DELETES
from conformance.explore.scenario import DISRUPTIONS, TTL, Group, Move, Scenario, Verb

Edit = Callable[[Scenario], Scenario]
Failing = Callable[[Sequence[Scenario]], Sequence[Scenario]]

_MOST_LEAPS = 6
_GONE = Move("submit", amid="gone")  # keeps a removed move's place, so that edits can be combined
_VERBS = get_args(Verb)
_RESTARTS = ("Never", "OnFailure", "ExitCode", "Always")


def size(scenario: Scenario) -> tuple[Any, ...]:
    """Every edit lowers this, so shrinking ends."""
    groups = [
        (each.replicas, _RESTARTS.index(each.restart), each.slow, each.sidecar, each.role) for each in scenario.groups
    ]
    moves = [(_VERBS.index(move.verb), move.number, move.pod == "all", move.pod) for move in scenario.moves]
    policy = [
        (name, {"All": 1, "Running": 0}.get(str(value), value == 0 if name == TTL else value))
        for name, value in scenario.policy
    ]
    parts = len(groups) + len(policy) + len(scenario.options) + sum(bool(move.amid) for move in scenario.moves)
    return len(moves), parts + scenario.queued, moves, groups, policy, scenario.rule


def shrink(scenario: Scenario, profile: Profile, failing: Failing) -> Iterator[Scenario]:
    """Ever smaller scenarios that fail. `failing` is given candidates, smallest first, and returns some that do."""

    def fit(candidates: Iterable[Scenario]) -> list[Scenario]:
        smaller = (each for each in dict.fromkeys(map(_tidy, candidates)) if size(each) < size(scenario))
        return sorted((each for each in smaller if is_playable(each, profile) and applies(each, profile)), key=size)

    if found := failing(fit(_leaps(scenario))[:_MOST_LEAPS]):
        yield (scenario := min(found, key=size))
    while True:
        edits = list(_edits(scenario))
        if not (found := failing(fit(edit(scenario) for edit in edits))):
            return
        together = scenario
        for edit in reversed([edit for edit in edits if _tidy(edit(scenario)) in found]):
            together = edit(together) if fit([edit(together)]) else together
        yield (scenario := min([*found, *failing([each for each in fit([together]) if each not in found])], key=size))


def neighbours(scenario: Scenario, profile: Profile) -> list[Scenario]:
    """Those that are one edit away."""
    edited = dict.fromkeys(_tidy(edit(scenario)) for edit in _edits(scenario))
    return [each for each in edited if each != scenario and is_playable(each, profile)]


def _leaps(scenario: Scenario) -> Iterator[Scenario]:
    """Most bugs need one move and a bare job, and a right guess saves several rounds."""
    policy = ((TTL, TTL_SECONDS),) if scenario.rule == TTL_DELETES.name else ()
    bare = replace(scenario, policy=policy, options=(), queued=False)
    for move in scenario.moves[1:]:
        group = scenario.group(move.role) or scenario.groups[0]
        alone = Move(move.verb, move.pod and "leader", move.number)
        if policy:
            yield replace(bare, groups=(Group("leader"),), moves=(Move("submit"), Move("exit", "leader")))
        yield replace(bare, groups=(Group("leader", restart=group.restart),), moves=(Move("submit"), alone))
        for setting in scenario.policy if move is scenario.moves[-1] else ():
            yield Scenario(bare.dialect, (Group("leader"),), (Move("submit"), alone), (setting,), rule=bare.rule)
    yield replace(bare, moves=tuple(replace(move, amid="") for move in scenario.moves))
    yield replace(scenario, moves=(Move("submit"), scenario.moves[-1]))


def _edits(scenario: Scenario) -> Iterator[Edit]:
    """Where two change the same thing, the first is the bolder."""
    for position, move in enumerate(scenario.moves):
        yield from (partial(_with_move, position, move, plainer) for plainer in _plainer_moves(move))
    for group in scenario.groups:
        yield partial(_without_group, group.role)
        changes: list[dict[str, Any]] = [{"replicas": 1}, {"slow": False}, {"sidecar": ""}, {"restart": "Never"}]
        changes += [{"replicas": 2}] * (group.replicas > 2) + [{"restart": "OnFailure"}] * (group.restart == "Always")
        yield from (partial(_with_group, group.role, change) for change in changes)
    yield from (_on_the_leader, partial(replace, queued=False))
    for name, value in scenario.policy:
        plainer: int | str | None = {TTL: TTL_SECONDS, "backoffLimit": 0}.get(name) if value != "All" else "Running"
        yield from (partial(_with_setting, name, each) for each in (None, plainer))
    yield from (partial(_without_option, name) for name in scenario.options)
    if "born-suspended" in ingredients(scenario) or any(move.verb == "resume" for move in scenario.moves):
        yield _never_suspended
    if any(move.verb == "overrun" for move in scenario.moves):
        yield _by_exit_code


def _plainer_moves(move: Move) -> Iterator[Move]:
    if move.verb != "submit":
        yield _GONE
    yield replace(move, amid="")
    if move.verb in ("exit", "oom", "overrun"):
        yield from (replace(move, verb="exit", number=code) for code in (0, 1, KILLED))
    if move.verb in ("delete", "evict", "expire"):  # often just one more way to end the job
        yield Move("exit", move.pod or "leader", 1)
    if move.verb in DISRUPTIONS:
        yield from (replace(move, verb="delete"), replace(move, verb="evict"))
    if move.verb == "scale":
        yield replace(move, number=move.number - 1)
    if move.pod.startswith("worker") or move.pod == "all":
        yield replace(move, pod="worker-0")
        yield replace(move, pod="leader" if move.pod == "all" else min(move.pod, "worker-1"))


def _tidy(scenario: Scenario) -> Scenario:
    return replace(scenario, moves=tuple(move for move in scenario.moves if move != _GONE))


def _with_move(position: int, old: Move, new: Move, scenario: Scenario) -> Scenario:
    moves = list(scenario.moves)
    changes = {name: value for name, value in vars(new).items() if value != vars(old)[name]}
    moves[position] = _GONE if _GONE in (new, moves[position]) else replace(moves[position], **changes)
    return replace(scenario, moves=tuple(moves))


def _with_group(role: str, changes: dict[str, Any], scenario: Scenario) -> Scenario:
    groups = tuple(replace(each, **changes) if each.role == role else each for each in scenario.groups)
    return replace(scenario, groups=groups)


def _without_group(role: str, scenario: Scenario) -> Scenario:
    return replace(scenario, groups=tuple(each for each in scenario.groups if each.role != role))


def _on_the_leader(scenario: Scenario) -> Scenario:
    moves = tuple(replace(move, pod="leader") if move.pod else move for move in scenario.moves)
    return replace(scenario, groups=(replace(scenario.groups[-1], role="leader", replicas=1),), moves=moves)


def _by_exit_code(scenario: Scenario) -> Scenario:
    """The plainer of the two ways to a failed pod that should be replaced."""
    roles = {move.role for move in scenario.moves if move.verb == "overrun"}
    groups = tuple(replace(each, restart="ExitCode") if each.role in roles else each for each in scenario.groups)
    moves = (replace(move, verb="exit", number=KILLED) if move.verb == "overrun" else move for move in scenario.moves)
    return replace(scenario, groups=groups, moves=tuple(moves))


def _with_setting(name: str, value: int | str | None, scenario: Scenario) -> Scenario:
    changed = ((key, value if key == name else old) for key, old in scenario.policy)
    return replace(scenario, policy=tuple((key, each) for key, each in changed if each is not None))


def _without_option(name: str, scenario: Scenario) -> Scenario:
    return replace(scenario, options=tuple(each for each in scenario.options if each != name))


def _never_suspended(scenario: Scenario) -> Scenario:
    """Drops the first suspension with its resume, as neither can go alone."""
    moves = list(scenario.moves)
    toggles = [position for position, move in enumerate(moves) if move.verb in ("suspend", "resume")]
    for position in toggles[: 1 if scenario.setting("suspend") else 2]:
        moves[position] = _GONE
    return replace(_with_setting("suspend", None, scenario), moves=tuple(moves))
