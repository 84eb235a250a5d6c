"""An endless stream of scenarios, the same for the same seed."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from conformance.explore.causes import ingredients
from conformance.explore.prediction import MOST_WORKERS, Prediction, is_playable
from conformance.explore.profile import Profile
from conformance.explore.scenario import DOWN, HASTE, QUOTA, TTL, Group, Move, Scenario
from conformance.spec.job import RoleName

TTL_SECONDS = 6  # a shorter one can expire during the operator's own last writes, which hides a lost timer
_DRAWS = 6  # for each scenario that is kept
_LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5)
_VERB_WEIGHTS = {"exit": 9, "suspend": 3, "resume": 12, "scale": 3, "delete": 2, "overrun": 2, "touch": 0.3}
_AMID_WEIGHTS = {"": 40, HASTE: 6, QUOTA: 3, DOWN: 1.2}  # an API fault has 1.5; a kill holds every other scenario up
_POLICIES: dict[str, tuple[float, Sequence[int | str]]] = {
    TTL: (0.3, (TTL_SECONDS, TTL_SECONDS, TTL_SECONDS, 0)),
    "backoffLimit": (0.2, (0, 1, 2)),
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
    state = Prediction(job, profile)
    for _ in range(1 + random.choice(_LENGTHS)):
        if moves := list(state.moves()):
            state.advance(_pick(moves, random))
    return replace(job, moves=tuple(state.past))


def _pick(moves: list[Move], random: Random) -> Move:
    verbs = list(dict.fromkeys(move.verb for move in moves))
    verb = random.choices(verbs, [_VERB_WEIGHTS.get(each, 1) for each in verbs])[0]
    moves = [move for move in moves if move.verb == verb]
    return random.choices(moves, [_AMID_WEIGHTS.get(move.amid, 1.5) for move in moves])[0]


def _job(profile: Profile, random: Random) -> Scenario:
    dialect = profile.dialect
    shapes: list[list[RoleName]] = [[role] for role in dialect.roles]
    shapes += [] if dialect.one_role else [sorted(dialect.roles)] * 3
    restarts = list(dialect.restart_policies)
    usual = random.choice(restarts)
    groups = tuple(
        Group(
            role,
            random.randint(1, MOST_WORKERS) if role == "worker" and dialect.roles[role].replicas else 1,
            usual if random.random() < 0.85 else random.choice(restarts),
            slow=random.random() < 0.1,
        )
        for role in random.choice(shapes)
    )
    policy = tuple(
        (name, random.choice(values))
        for name, (chance, values) in _POLICIES.items()
        if name in dialect.policy and random.random() < chance
    )
    job = Scenario(dialect.name, groups, (Move("submit"),), policy)
    for name in profile.hints.options:
        with_option = replace(job, options=(*job.options, name))
        if random.random() < 0.3 and is_playable(with_option, profile):
            job = with_option
    return job
