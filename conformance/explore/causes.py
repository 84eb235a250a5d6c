"""A cause: the rule that was broken, and the ingredients of the smallest scenario that breaks it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from conformance.explore.rules import COURSE, JOB_ENDS, RULES, SURVIVES
from conformance.explore.scenario import TTL, Move, Scenario

# Shrinking tries the plainer ingredient in place of each of these, so a scenario with one counts as having both.
_PLAINER = {
    "oom": "exit-137",
    "evict": "delete",
    "preempt": "evict",
    "drain": "evict",
    "lose": "evict",
    "Always": "OnFailure",
    "ttl-0": "ttl",
    "clean-All": "clean-Running",
}
# To what follows a job's end, these are just more ways to end it. To its course they are not alike.
_PLAINER_ENDS = {"exit-1": "exit-0"} | dict.fromkeys(("exit-137", "overrun", "delete", "expire"), "exit-1")
_COURSE = {rule.name for rule in COURSE}
_WORDS = {
    "delete": "a deleted pod",
    "collect": "deleting a succeeded pod",
    "crash": "a sidecar's crash",
    "oom": "running out of memory",
    "evict": "an evicted pod",
    "preempt": "a preempted pod",
    "drain": "a drained node",
    "lose": "a lost node",
    "overrun": "a pod past its deadline",
    "expire": "a deadline",
    "scale": "scaling",
    "touch": "an annotation",
}


@dataclass(frozen=True)
class Cause:
    dialect: str
    rule: str
    needs: frozenset[str]

    @property
    def id(self) -> str:
        """Of the case file. It says all but the dialect, so a baseline's entry can be read back as a cause."""
        return "+".join([self.rule, *sorted(self.needs, key=str.lower)])

    def explains(self, scenario: Scenario, rule: str) -> bool:
        """Once a job has left the model's course, whatever else goes wrong with it may follow from that."""
        derails = self.rule in _COURSE
        if self.dialect != scenario.dialect or not (self.rule == rule or (derails and rule != SURVIVES.name)):
            return False
        return self.needs <= _with_plainer(ingredients(scenario), _PLAINER if derails else _PLAINER | _PLAINER_ENDS)


def family(rule: str) -> str:
    """One mistake breaks one or another rule of the course, by what the job was to do next."""
    return JOB_ENDS.name if rule in _COURSE else rule


def cause_of(scenario: Scenario) -> Cause:
    return Cause(scenario.dialect, scenario.rule, ingredients(scenario))


def cause_named(case_id: str, dialect: str) -> Cause | None:
    rule, *needs = case_id.rpartition("/")[2].removesuffix(f".{dialect}").split("+")
    return Cause(dialect, rule, frozenset(needs)) if rule in RULES else None


def ingredients(scenario: Scenario) -> frozenset[str]:
    """All that sets a scenario apart from one leader, under Never, to which nothing happens."""
    return frozenset((*_of_job(scenario), *_of_moves(scenario), *scenario.options))


def _with_plainer(found: frozenset[str], plainer: Mapping[str, str]) -> frozenset[str]:
    more = found | {plainer[each] for each in found & plainer.keys()}
    return found if more == found else _with_plainer(more, plainer)


def _of_job(scenario: Scenario) -> Iterator[str]:
    hit = {move.role for move in scenario.moves if move.pod}
    for group in scenario.groups:
        if group.restart != "Never":
            yield group.restart if not hit or hit & {group.role, "all"} else f"other-{group.restart}"
        yield from ["slow-stop"] * group.slow + [group.sidecar] * bool(group.sidecar)
        yield from [group.role] * (group.role not in ("leader", "worker"))
    yield from ["queued"] * scenario.queued
    yield from ["several-pods"] * (sum(group.replicas for group in scenario.groups) > 1)
    yield from ["worker"] * ("worker" in hit or not scenario.group("leader"))
    for name, value in scenario.policy:
        yield {
            TTL: "ttl" if value else "ttl-0",
            "backoffLimit": "backoff-limit",
            "cleanPodPolicy": f"clean-{value}",
            "suspend": "born-suspended",
        }[name]


def _name(move: Move) -> str:
    return f"exit-{move.number}" if move.verb == "exit" else move.verb


def _of_moves(scenario: Scenario) -> Iterator[str]:
    names = [_name(move) for move in scenario.moves[1:]]
    yield from names
    yield from (f"{name}-twice" for name in names if names.count(name) > 1)
    yield from (move.amid for move in scenario.moves if move.amid)
    sizes = [group.replicas for group in scenario.groups if group.role == "worker"]
    sizes += [move.number for move in scenario.moves if move.verb == "scale"]
    yield from ("fewer-workers" for before, after in pairwise(sizes) if after < before)
    yield from ("every-pod" for move in scenario.moves if move.pod == "all")


def title(scenario: Scenario) -> str:
    if not scenario.rule:
        return "A generated scenario"
    events = [_WORDS.get(move.verb) or _name(move).replace("-", " ") for move in scenario.moves[1:]]
    setting = sorted({*_of_job(scenario), *scenario.options, *(move.amid for move in scenario.moves)} - {""})
    after = f", after {' then '.join(events)}" if events else ""
    return RULES[scenario.rule].title + after + (f" ({', '.join(setting)})" if setting else "")
