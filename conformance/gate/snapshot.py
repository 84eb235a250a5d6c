"""Learning a snapshot from accounts, and finding how later accounts differ from it in more than their timing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.judge.results import Difference
from conformance.store.accounts import END, SCHEMA, Account, Key, Sampled, Samples, case_of, is_moment
from conformance.store.snapshot import ABSENT, Expected, Section, Snapshot, Values, in_order

SIGNAL = "signal"
CONFIRMING = 5  # trials of one case that all show a difference
_HIDDEN_PER_RACE = 3  # cases whose repeats all fell one way, for each case that showed the race
# Cases that must agree on what depends on the operator's lag. Rechecks cannot tell, as they meet an idle operator.
_AGREEING = 3
_REWORDED = 4  # cases that must share a signal of which only the message is new
_MOST_WITNESSES = 3
_SIGHTINGS_OF_A_RULE = 5  # a signal that is seen less often may have been luck


def sections_of(accounts: Sequence[Account]) -> dict[str, Section]:
    found = {}
    for name in dict.fromkeys(name for each in accounts for name in each.sections):
        having = [each.sections[name] for each in accounts if name in each.sections]
        paths = dict.fromkeys(path for each in having for path in each)
        found[name] = {path: frozenset(each.get(path) for each in having) for path in paths}
    return found


def learn(snapshot: Snapshot, samples: Samples, as_races: bool = False) -> Snapshot:
    """Add the samples to the snapshot. Known races stay known, and cases that did not run stay as they were."""
    for key, sampled in samples.items():
        sections, old = sections_of(sampled.accounts), snapshot.cases.get(key)
        if old and old.digest == sampled.digest:
            # An object that these trials did not see is gone for good only if they saw how things ended.
            ending = sections.get(END)
            for name, section in old.sections.items():
                if name in sections:
                    sections[name] = _with_races(sections[name], section, as_races)
                elif name.startswith(SCHEMA) and not as_races:
                    continue
                elif as_races or is_moment(name) or ending is None or None in old.sections.get(END, {}).get(name, ()):
                    sections[name] = section
        snapshot.cases[key] = Expected(sampled.digest, sections)
    _learn_signals(snapshot, samples, as_races)
    return snapshot


def _with_races(new: Section, old: Section, always: bool) -> Section:
    merged = {}
    for path in new | old:
        now, before = new.get(path, ABSENT), old.get(path, ABSENT)
        values = now | before if always or now & before else now
        if values != ABSENT:
            merged[path] = values
    return merged


def _learn_signals(snapshot: Snapshot, samples: Samples, as_races: bool) -> None:
    always: dict[Key, list[str]] = {}
    sightings: Counter[Key] = Counter()
    for (dialect, case), sampled in sorted(samples.items()):
        at_rest = [each for each in sampled.accounts if END in each.sections]
        for text in {text for each in sampled.accounts for text in each.signals}:
            witnesses = always.setdefault((dialect, text), [])
            if at_rest and all(text in each.signals for each in at_rest):
                witnesses.append(case)
                sightings[dialect, text] += len(at_rest)
            else:
                sightings[dialect, text] -= _SIGHTINGS_OF_A_RULE
    for (dialect, text), witnesses in list(snapshot.signals.items()):
        ran = [case for case in witnesses if (dialect, case) in samples]
        if ran and (dialect, text) not in always and not as_races:
            del snapshot.signals[dialect, text]
        else:
            witnesses[:] = [case for case in witnesses if case not in ran or case in always.get((dialect, text), ())]
    for signal, witnesses in always.items():
        is_a_rule = sightings[signal] >= _SIGHTINGS_OF_A_RULE
        snapshot.signals.setdefault(signal, witnesses[:_MOST_WITNESSES] if is_a_rule else [])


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
        """The key that it shares with the same change in other cases, and in other objects of the kind."""
        return *self._place, self.was, self.now

    @property
    def as_races(self) -> set[object]:
        return {(*self._place, frozenset({_gist(each), _gist(self.now)})) for each in self.was}

    @property
    def _place(self) -> tuple[object, ...]:
        return self.key[0], is_moment(self.section), self.subject.partition(" ")[0], self.field


def _gist(value: str | None) -> str | None:
    """Drop a condition's message, which names the role and so differs between cases that share a race."""
    return value and ": ".join(value.split(": ")[:2])


def comparable(snapshot: Snapshot, samples: Samples) -> Samples:
    """Keep the samples of the cases that the snapshot has, and that have not changed since."""
    digests = {key: each.digest for key, each in snapshot.cases.items()}
    return {key: each for key, each in samples.items() if digests.get(key) == each.digest}


def findings(snapshot: Snapshot, samples: Samples) -> list[Finding]:
    shared = comparable(snapshot, samples)
    found = [each for key in sorted(shared) for each in _in_fields(key, snapshot.cases[key], shared[key])]
    races = _known_races(snapshot)
    spread = {group[0].change: _spread(group) for group in by_change(found)}
    found = [each for each in found if spread[each.change] > _excused(each, races)]
    return [*found, *_new_signals(snapshot, shared), *_lost_signals(snapshot, shared)]


def _excused(finding: Finding, races: dict[object, int]) -> int:
    """Return in how many cases timing alone may bring this change."""
    is_timed = finding.field.partition(".")[0] == "status" or len(finding.was) > 1
    return max(_AGREEING - 1 if is_timed else 0, *(races.get(each, 0) for each in finding.as_races))


def _spread(group: list[Finding]) -> int:
    """Count the cases in a group. Each counts once, as its parameter values share its races."""
    return len({case_of(each.key) for each in group})


def by_change(found: list[Finding]) -> list[list[Finding]]:
    """Group the findings that show one change, the most widespread first."""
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
    """Find each race that several cases showed, with the number of other cases in which it is excused.

    A machine's speed tilts a race, so repeats and rechecks can all fall one way. Whether an object is left behind
    matters too much to be excused so.
    """
    cases: dict[object, set[str]] = {}
    for key, expected in snapshot.cases.items():
        for name, section in expected.sections.items():
            for path, values in section.items():
                for finding in (Finding(key, name, path, values - {one}, one, 0) for one in values if len(values) > 1):
                    for race in finding.as_races if finding.field else ():
                        cases.setdefault(race, set()).add(case_of(key))
    return {race: _HIDDEN_PER_RACE * len(ids) for race, ids in cases.items() if len(ids) > 1}


def _in_fields(key: Key, expected: Expected, sampled: Sampled) -> Iterator[Finding]:
    """Compare the sections that both sides have. The ending tells of an object that came or went.

    Nothing else would tell of a field that the schema has lost, since the submissions that set it go with it.
    """
    schemas: dict[str, Section] = {name: {} for name in expected.sections if name.startswith(SCHEMA)}
    for name, section in (schemas | sections_of(sampled.accounts)).items():
        if (known := expected.sections.get(name)) is not None:
            trials = sum(name in each.sections or name in schemas for each in sampled.accounts)
            for path in known | section:
                was, now = known.get(path, ABSENT), section.get(path, ABSENT)
                if len(now) == 1 and not now & was:
                    yield Finding(key, name, path, was, next(iter(now)), trials)


def _new_signals(snapshot: Snapshot, samples: Samples) -> Iterator[Finding]:
    """Find the signals that several cases have and the snapshot lacks. A busy run can lose one that few cases have."""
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
