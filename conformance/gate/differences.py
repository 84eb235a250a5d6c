"""How accounts differ from a snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.gate.account import END, is_moment
from conformance.gate.samples import Key, Sampled, Samples, case_of
from conformance.gate.snapshot import ABSENT, Expected, Snapshot, Values, sections_of
from conformance.gate.snapshot_file import in_order
from conformance.judge.results import Difference

SIGNAL = "signal"
CONFIRMING = 5  # trials of one case that all show a difference
_HIDDEN_PER_RACE = 3  # cases whose repeats all fell one way, for each case that showed the race
# Cases that must agree on what depends on the operator's lag. Rechecks cannot tell, as they meet an idle operator.
_AGREEING = 3
_REWORDED = 4  # cases that must share a signal of which only the message is new


@dataclass(frozen=True)
class Finding:
    """One field of one case, which had the same unexpected value in all of `trials`."""

    key: Key
    section: str
    path: str
    was: Values
    now: str | None
    trials: int

    @property
    def subject(self) -> str:
        return self.path.partition(": ")[0] if is_moment(self.section) else self.section

    @property
    def field(self) -> str:
        return self.path.partition(": ")[2] if is_moment(self.section) else self.path

    @property
    def change(self) -> tuple[object, ...]:
        """What it shares with the same change in other cases, and in other objects of the kind."""
        return *self._place, self.was, self.now

    @property
    def as_races(self) -> set[object]:
        return {(*self._place, frozenset({_gist(each), _gist(self.now)})) for each in self.was}

    @property
    def _place(self) -> tuple[object, ...]:
        return self.key[0], is_moment(self.section), self.subject.partition(" ")[0], self.field


def _gist(value: str | None) -> str | None:
    """A condition without its message, which names the role and so differs between cases that share a race."""
    return value and ": ".join(value.split(": ")[:2])


def comparable(snapshot: Snapshot, samples: Samples) -> Samples:
    return {
        key: each
        for key, each in samples.items()
        if key in snapshot.cases and snapshot.cases[key].digest == each.digest
    }


def findings(snapshot: Snapshot, samples: Samples) -> list[Finding]:
    shared = comparable(snapshot, samples)
    found = [each for key in sorted(shared) for each in _in_fields(key, snapshot.cases[key], shared[key])]
    races = _known_races(snapshot)
    spread = {group[0].change: _spread(group) for group in by_change(found)}
    found = [each for each in found if spread[each.change] > _excused(each, races)]
    return [*found, *_new_signals(snapshot, shared), *_lost_signals(snapshot, shared)]


def _excused(finding: Finding, races: dict[object, int]) -> int:
    """In how many cases timing alone may bring this change."""
    is_timed = finding.field.partition(".")[0] == "status" or len(finding.was) > 1
    return max(_AGREEING - 1 if is_timed else 0, *(races.get(each, 0) for each in finding.as_races))


def _spread(group: list[Finding]) -> int:
    """A case counts once, as its parameter values share its races."""
    return len({case_of(each.key) for each in group})


def by_change(found: list[Finding]) -> list[list[Finding]]:
    """The most widespread first."""
    groups: dict[object, list[Finding]] = {}
    for each in found:
        groups.setdefault(each.change, []).append(each)
    return sorted(groups.values(), key=lambda group: -len({each.key for each in group}))


def differences(found: list[Finding]) -> list[Difference]:
    return [
        Difference(
            dialect=group[0].key[0],
            subjects=list(dict.fromkeys(each.subject for each in group)),
            moment=group[0].section if is_moment(group[0].section) else "",
            field=group[0].field,
            was=in_order(group[0].was),
            now=group[0].now,
            cases=list(dict.fromkeys(each.key[1] for each in group)),
            confirmed=any(each.trials >= CONFIRMING for each in group),
        )
        for group in (sorted(each, key=lambda each: (-each.trials, each.section != END)) for each in by_change(found))
    ]


def _known_races(snapshot: Snapshot) -> dict[object, int]:
    """Each race that several cases showed, with the number of other cases in which it is excused.

    A machine's speed tilts a race, so repeats and rechecks can all fall one way. Whether an object is left behind
    matters too much to be excused so.
    """
    cases: dict[object, set[str]] = {}
    for key, expected in snapshot.cases.items():
        racy = (
            (name, *item) for name, section in expected.sections.items() for item in section.items() if len(item[1]) > 1
        )
        for finding in (Finding(key, name, path, seen - {one}, one, 0) for name, path, seen in racy for one in seen):
            for race in finding.as_races if finding.field else ():
                cases.setdefault(race, set()).add(case_of(key))
    return {race: _HIDDEN_PER_RACE * len(ids) for race, ids in cases.items() if len(ids) > 1}


def _in_fields(key: Key, expected: Expected, sampled: Sampled) -> Iterator[Finding]:
    """A section that only one side has is an object that came or went, which the ending tells."""
    for name, section in sections_of(sampled.accounts).items():
        if (known := expected.sections.get(name)) is not None:
            trials = sum(name in each.sections for each in sampled.accounts)
            for path in known | section:
                was, now = known.get(path, ABSENT), section.get(path, ABSENT)
                if len(now) == 1 and not now & was:
                    yield Finding(key, name, path, was, next(iter(now)), trials)


def _new_signals(snapshot: Snapshot, samples: Samples) -> Iterator[Finding]:
    """A busy run can lose a signal that few cases have, so the snapshot may lack it. One that several have is new."""
    found = [
        Finding(key, SIGNAL, text, ABSENT, "seen", len(sampled.accounts))
        for key, sampled in sorted(samples.items())
        for text in sorted(set.intersection(*(each.signals for each in sampled.accounts)))
        if (key[0], text) not in snapshot.signals
    ]
    known = {(dialect, text.partition(": ")[0]) for dialect, text in snapshot.signals}  # whatever the message
    for group in by_change(found):
        is_reworded = (group[0].key[0], group[0].path.partition(": ")[0]) in known
        yield from group if _spread(group) >= (_REWORDED if is_reworded else _AGREEING) else ()


def _lost_signals(snapshot: Snapshot, samples: Samples) -> Iterator[Finding]:
    seen = {(key[0], text) for key, sampled in samples.items() for each in sampled.accounts for text in each.signals}
    for (dialect, text), witnesses in snapshot.signals.items():
        for key in [] if (dialect, text) in seen else [(dialect, case) for case in witnesses]:
            if key in samples and (trials := sum(END in each.sections for each in samples[key].accounts)):
                yield Finding(key, SIGNAL, text, frozenset({"seen"}), None, trials)
