"""A cause: the rule that was broken, and the ingredients of the smallest scenario that breaks it."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.explore.rules import JOB_ENDS, PODS_MATCH, RULES
from conformance.explore.scenario import TTL, Move, Scenario

# Shrinking tries the plainer ingredient in place of each of these, so a scenario with one counts as having both.
_PLAINER = {
    "exit-1": "exit-0",
    "exit-137": "exit-1",
    "overrun": "exit-1",
    "evict": "delete",
    "delete": "exit-1",
    "expire": "exit-1",
    "Always": "OnFailure",
    "ttl-0": "ttl",
    "clean-All": "clean-Running",
}
_WORDS = {
    "delete": "a deleted pod",
    "evict": "an evicted pod",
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
        same_way = family(self.rule) == family(rule)
        return same_way and self.dialect == scenario.dialect and self.needs <= _with_plainer(ingredients(scenario))


def family(rule: str) -> str:
    """A job that is stuck breaks one or the other, by whether it has another pod."""
    return PODS_MATCH.name if rule == JOB_ENDS.name else rule


def cause_of(scenario: Scenario) -> Cause:
    return Cause(scenario.dialect, scenario.rule, ingredients(scenario))


def cause_named(case_id: str, dialect: str) -> Cause | None:
    rule, *needs = case_id.rpartition("/")[2].removesuffix(f".{dialect}").split("+")
    return Cause(dialect, rule, frozenset(needs)) if rule in RULES else None


def ingredients(scenario: Scenario) -> frozenset[str]:
    """All that sets a scenario apart from one leader, under Never, to which nothing happens."""
    return frozenset((*_of_job(scenario), *_of_moves(scenario), *scenario.options))


def _with_plainer(found: frozenset[str]) -> frozenset[str]:
    more = found | {_PLAINER[each] for each in found & _PLAINER.keys()}
    return found if more == found else _with_plainer(more)


def _of_job(scenario: Scenario) -> Iterator[str]:
    hit = {move.role for move in scenario.moves if move.pod}
    for group in scenario.groups:
        if group.restart != "Never":
            yield group.restart if not hit or hit & {group.role, "all"} else f"other-{group.restart}"
        yield from ["slow-stop"] * group.slow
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
    yield from ("every-pod" for move in scenario.moves if move.pod == "all")


def title(scenario: Scenario) -> str:
    if not scenario.rule:
        return "A generated scenario"
    events = [_WORDS.get(move.verb) or _name(move).replace("-", " ") for move in scenario.moves[1:]]
    setting = sorted({*_of_job(scenario), *scenario.options, *(move.amid for move in scenario.moves)} - {""})
    after = f", after {' then '.join(events)}" if events else ""
    return RULES[scenario.rule].title + after + (f" ({', '.join(setting)})" if setting else "")
