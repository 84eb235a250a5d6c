"""Failures by cause: one that the matrix or the baseline names, or else one that they seem to share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import comb

from conformance.gate.causes import KnownCause, cause_of
from conformance.gate.standing import Gate, Standing
from conformance.gate.traits import Trait, traits_of
from conformance.judge.results import FAILING, LEVELS, Result, is_about_your_job
from conformance.store.archive import unpacked

# A run has some hundreds of traits, so one that is less unlikely than this is often shared by luck.
MOST_CHANCE = 0.002
MOST_PASSING = 4  # for each failure that has the trait; a commoner one joins failures that have nothing else in common
MOST_CLUES = 3


@dataclass(frozen=True)
class Clue:
    words: str
    passing: int  # how many cases have it and pass


@dataclass(frozen=True)
class Group:
    results: list[Result]  # the plainest first
    cause: KnownCause | None = None
    reason: str = ""  # the baseline's, where the matrix has no cause
    clues: Sequence[Clue] = ()  # what the results share, where neither names their cause


def by_cause(gate: Gate, results: Iterable[Result]) -> list[Group]:
    """Group the failures among the results. Those with no known cause come first, and the largest of those."""
    # What becomes of a job as written is told apart, with the field behind it.
    failures = [each for each in results if each.verdict in FAILING and not is_about_your_job(each.case)]
    causes = [cause_of(gate.run.environment, each) for each in failures]
    is_published = any(cause and cause.is_in_this_release for cause in causes)
    named: dict[KnownCause | str, list[Result]] = {}
    unnamed: dict[object, list[Result]] = {}
    for result, cause in zip(failures, causes, strict=True):
        standing, entry = gate.standing_at_any_level(result), gate.entry(result)
        # A new bug also fails where old ones did, and must not be split among those.
        is_new = gate.baseline and standing in (Standing.NEW_FAILURE, Standing.CHANGED_STEP)
        is_old = cause and (cause.is_in_this_release or not (is_published or cause.fixed_in))
        if not is_new and (name := cause if is_old else entry.reason if entry else None):
            named.setdefault(name, []).append(result)
        else:
            unnamed.setdefault((result.case, result.step), []).append(result)
    groups = _by_traits(gate, list(unnamed.values()))
    groups += [Group(same, reason=key) if isinstance(key, str) else Group(same, key) for key, same in named.items()]
    for group in groups:
        group.results.sort(key=partial(_plainness, Counter(_area(each) for each in group.results)))
    return sorted(groups, key=lambda group: (group.cause is not None, -len(group.results)))


def _area(result: Result) -> str:
    return result.case.rpartition("/")[0]


def _plainness(areas: Counter[str], result: Result) -> tuple[int | str, ...]:
    """The best example is a basic case with a short claim, from the area that is hit most."""
    return result.is_invariant, -areas[_area(result)], LEVELS.index(result.level), len(result.title), result.case


def _by_traits(gate: Gate, failures: list[list[Result]]) -> list[Group]:
    """Take the trait that is least likely to be shared by chance, group what has it, and go on with the rest.

    Each of `failures` is one case that fails at one step, on any number of dialects.
    """
    if len(failures) < 2:
        return [_group(gate, each) for each in failures]
    every = [result for each in failures for result in each]
    broken = {result.cell for result in every if result.is_invariant}
    left = {
        at: frozenset.intersection(*(_of_failure(gate, r, broken) for r in each)) for at, each in enumerate(failures)
    }
    passes = _of_passes(gate, {result.dialect for result in every})
    passing = Counter(trait for traits in passes for trait in traits)
    groups: list[Group] = []
    while True:
        shared = Counter(trait for traits in left.values() for trait in traits)
        chances = {each: _chance(n, len(left), passing[each], len(passes)) for each, n in shared.items() if n > 1}
        rare = {each for each in chances if passing[each] <= MOST_PASSING * shared[each]}
        telling = [each for each in sorted(chances) if each.is_wrong or (each in rare and chances[each] <= MOST_CHANCE)]
        if not telling:
            return groups + [_group(gate, failures[at]) for at in left]
        telling.sort(key=chances.__getitem__)
        members = {at: left.pop(at) for at in list(left) if telling[0] in left[at]}
        common = [each for each in telling if all(each in traits for traits in members.values())]
        clues = [Clue(each.words, passing[each]) for each in common[:MOST_CLUES]]
        groups.append(_group(gate, [result for at in members for result in failures[at]], clues))


def _group(gate: Gate, results: list[Result], clues: Sequence[Clue] = ()) -> Group:
    first, *others = {cause_of(gate.run.environment, result) for result in results}
    return Group(results, None if others else first, clues=clues)


def _of_failure(gate: Gate, result: Result, broken: set[tuple[str, str]]) -> frozenset[Trait]:
    """`broken` has the invariants that are being grouped. One that is known to be broken explains nothing new."""
    root, trials = gate.folder and unpacked(gate.folder), result.trials if result.is_invariant else result.trials[:1]
    found = set(frozenset.intersection(*(traits_of(trial, root) for trial in trials)) if trials else ())
    invariants = [result.case] if result.is_invariant else [name for trial in trials for name in trial.broken]
    found |= {Trait(f"`{name}` is broken", True) for name in invariants if (name, result.dialect) in broken}
    if cause := cause_of(gate.run.environment, result):
        found.add(Trait(f"{cause.seen_in} failed in the same way: {cause.why.rstrip('.')}", True))
    return frozenset(found | _differences(gate, result))


def _of_passes(gate: Gate, dialects: set[str]) -> list[set[Trait]]:
    root = gate.folder and unpacked(gate.folder)
    cases: dict[str, set[Trait]] = {}
    for result in gate.run.results:
        if result.verdict == "pass" and result.dialect in dialects and not result.is_invariant:
            own = (traits_of(trial, root) for trial in result.trials)
            cases.setdefault(result.case, set()).update(_differences(gate, result), *own)
    return list(cases.values())


def _differences(gate: Gate, result: Result) -> set[Trait]:
    """Find the fields that differ from the snapshot in this case."""
    return {
        Trait(f"`{each.field or each.subjects[0]}` differs from the snapshot", True)
        for each in gate.differences
        if each.dialect == result.dialect and any(case.partition(" [")[0] == result.case for case in each.cases)
    }


def _chance(failing: int, failures: int, passing: int, passes: int) -> float:
    """How likely it is that so many of the failures have a trait that has no bearing on them: Fisher's exact test."""
    having, cases = failing + passing, failures + passes
    ways = sum(comb(having, k) * comb(cases - having, failures - k) for k in range(failing, failures + 1))
    return ways / comb(cases, failures)
