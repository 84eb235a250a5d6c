"""An endless stream of scenarios, the same for the same seed."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from conformance.explore.causes import ingredients
from conformance.explore.moves import MOST_WORKERS, Forecast, is_playable
from conformance.explore.profile import Profile
from conformance.explore.scenario import DOWN, HASTE, QUOTA, TTL, Group, Move, Scenario, Sidecar

TTL_SECONDS = 6  # a shorter one can expire during the operator's own last writes, which hides a lost timer
_DRAWS = 6  # for each scenario that is kept
_PICKS = 3  # for each move
_LENGTHS = (1, 2, 3, 3, 4, 4, 5, 5)
_VERB_WEIGHTS = {
    "exit": 12,
    "suspend": 3,
    "resume": 12,
    "scale": 3,
    "delete": 2,
    "overrun": 2,
    "crash": 3,
    "touch": 0.3,
    "preempt": 0.6,
    "drain": 0.6,
    "lose": 0.6,
}
_SIDECARS: dict[Sidecar, int] = {"": 8, "sidecar": 1, "native-sidecar": 1}
_OPTIONS = 1.5  # in a scenario on average, where the API has many
_AMID_WEIGHTS = {"": 40, HASTE: 6, QUOTA: 3, DOWN: 1.2}  # an API fault has 1.5; a kill holds every other scenario up
_POLICIES: dict[str, tuple[float, Sequence[int | str]]] = {
    TTL: (0.2, (TTL_SECONDS, TTL_SECONDS, TTL_SECONDS, 0)),
    "backoffLimit": (0.3, (0, 1, 1, 2)),
    "cleanPodPolicy": (0.35, ("Running", "All")),
    "suspend": (0.1, (True,)),
}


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
