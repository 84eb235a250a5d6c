"""Making scenarios: an endless random stream that the seed decides, and smaller versions of one that fails.

A trial is slow but many run at once, so each round of shrinking tries many candidates.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, get_args

from conformance.explore.casefile import applies
from conformance.explore.model import DISRUPTIONS, DOWN, HASTE, KILLED, QUOTA, TTL, Group, Move, Scenario, Sidecar, Verb
from conformance.explore.moves import MOST_WORKERS, Forecast, is_playable
from conformance.explore.profile import Profile
from conformance.explore.rules import TTL_DELETES, ingredients

TTL_SECONDS = 6  # a shorter one can expire during the operator's own last writes, which hides a lost timer
_DRAWS = 6  # for each scenario that is kept
_PICKS = 3  # for each move
_LENGTHS = (1, 2, 3, 3, 4, 4, 5, 5)
_VERB_WEIGHTS: dict[str, float] = {"exit": 12, "resume": 12, "suspend": 3, "scale": 3, "crash": 3}  # the rest have 1
_VERB_WEIGHTS |= {"delete": 2, "overrun": 2, "preempt": 0.6, "drain": 0.6, "lose": 0.6, "touch": 0.3}
_SIDECARS: dict[Sidecar, int] = {"": 8, "sidecar": 1, "native-sidecar": 1}
_OPTIONS = 1.5  # in a scenario on average, where the API has many
_AMID_WEIGHTS = {"": 40, HASTE: 6, QUOTA: 3, DOWN: 1.2}  # an API fault has 1.5; a kill holds every other scenario up
_POLICIES: dict[str, tuple[float, Sequence[int | str]]] = {
    TTL: (0.2, (TTL_SECONDS, TTL_SECONDS, TTL_SECONDS, 0)),
    "backoffLimit": (0.3, (0, 1, 1, 2)),
    "cleanPodPolicy": (0.35, ("Running", "All")),
    "suspend": (0.1, (True,)),
}

Edit = Callable[[Scenario], Scenario]
Failing = Callable[[Sequence[Scenario]], Sequence[Scenario]]

_MOST_LEAPS = 6
_GONE = Move("submit", amid="gone")  # keeps a removed move's place, so that edits can be combined
_VERBS = get_args(Verb)
_RESTARTS = ("Never", "OnFailure", "ExitCode", "Always")


def scenarios(profiles: Sequence[Profile], seed: int) -> Iterator[Scenario]:
    """The dialects take turns. Of a few random draws, the one whose pairs of ingredients are least tried is kept."""
    tried = {each.dialect.name: Counter[tuple[str, str]]() for each in profiles}
    randoms = {name: Random(f"{seed}/{name}") for name in tried}
    for profile in itertools.cycle(profiles):
        counts = tried[profile.dialect.name]
        draws = [draw(profile, randoms[profile.dialect.name]) for _ in range(_DRAWS)]
        staleness = [sum(counts[pair] for pair in pairs) / (len(pairs) or 1) for pairs in map(_pairs, draws)]
        # Rare circumstances are always the least tried, so only the first draw says whether there is one.
        alike = [n for n, each in enumerate(draws) if _circumstances(each) == _circumstances(draws[0])]
        chosen = draws[min(alike, key=staleness.__getitem__)]
        counts.update(_pairs(chosen))
        yield chosen


def _circumstances(scenario: Scenario) -> set[str]:
    return {move.amid for move in scenario.moves} - {""}


def _pairs(scenario: Scenario) -> list[tuple[str, str]]:
    return list(itertools.combinations_with_replacement(sorted(ingredients(scenario)), 2))


def draw(profile: Profile, random: Random) -> Scenario:
    job = _job(profile, random)
    state = Forecast(job, profile)
    for left in reversed(range(1 + random.choice(_LENGTHS))):
        moves = list(state.moves())
        # A stop of the operator is dear, so it often serves two moves.
        joined = [move for move in moves if move.amid == DOWN and state.joins_last(move)]
        if moves and (state.going or random.random() < 0.4):
            picks = [_pick(joined if joined and random.random() < 0.7 else moves, random) for _ in range(_PICKS)]
            # So is setting a job up, and an early end would waste the moves that are left.
            state.advance(min(picks, key=partial(_ends_job, state)) if left > 1 else picks[0])
    return replace(job, moves=tuple(state.past))


def _ends_job(state: Forecast, move: Move) -> bool:
    return any(world.end for world in state.model.after(state.worlds, move))


def _pick(moves: list[Move], random: Random) -> Move:
    verbs = list(dict.fromkeys(move.verb for move in moves))
    verb = random.choices(verbs, [_VERB_WEIGHTS.get(each, 1) for each in verbs])[0]
    moves = [move for move in moves if move.verb == verb]
    return random.choices(moves, [_AMID_WEIGHTS.get(move.amid, 1.5) for move in moves])[0]


def _job(profile: Profile, random: Random) -> Scenario:
    dialect = profile.dialect
    shapes: list[list[str]] = [[role] for role in dialect.roles]
    shapes += [] if dialect.one_role else [[*sorted(dialect.roles)]] * 3
    restarts = list(dialect.restart_policies)
    usual = random.choice(restarts)
    groups = tuple(
        Group(
            role,
            random.choice((1, 2, 2, MOST_WORKERS)) if role == "worker" and dialect.roles["worker"].replicas else 1,
            usual if random.random() < 0.85 else random.choice(restarts),
            slow=random.random() < 0.1,
            sidecar=random.choices(list(_SIDECARS), list(_SIDECARS.values()))[0],
        )
        for role in random.choice(shapes) + [role for role in profile.hints.other_roles if random.random() < 0.2]
    )
    policy = tuple(
        (name, random.choice(values))
        for name, (chance, values) in _POLICIES.items()
        if name in dialect.policy and random.random() < chance
    )
    job = Scenario(dialect.name, groups, (Move("submit"),), policy, queued=profile.queue and random.random() < 0.6)
    job = job if is_playable(job, profile) else replace(job, queued=False)
    options = list(profile.hints.options)
    for name in random.sample(options, len(options)):
        with_option = replace(job, options=tuple(sorted((*job.options, name))))
        if random.random() < min(0.3, _OPTIONS / len(options)) and is_playable(with_option, profile):
            job = with_option
    return job


def size(scenario: Scenario) -> tuple[Any, ...]:
    """Returns a measure that every edit lowers, so that shrinking ends."""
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
    """Yields ever smaller scenarios that fail. `failing` gets candidates, smallest first, and returns some that do."""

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
    """Returns the scenarios that are one edit away."""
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
    """Where two edits change the same thing, the first is the bolder."""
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
    """Takes the plainer of the two ways to a failed pod that should be replaced."""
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
