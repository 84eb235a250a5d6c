"""The part of a dialect that reads a job's status, from the names that the schema or the operator uses."""

import json
import re
from collections.abc import Iterable

from conformance.init.draft import Draft
from conformance.init.sample import ROLE, schema_fields
from conformance.rehearsal.play import Fact
from conformance.spec.dialect import CONDITIONS
from conformance.spec.job import LEADER, TERMINAL, WORKER
from conformance.spec.model import Json

_WORDS = {
    "Running": r"running|active",
    "Restarting": r"(restarting|retrying|resetting)\w*",
    "Suspended": r"suspended|paused",
    "Succeeded": r"succeeded|success(ful)?|completed?|done|finished",
    "Failed": r"failed|failure|error|broken|terminated|aborted",
}
_PHASE = r"\.(phase|state|stage)$"
_TIMES = {"startTime": r"start|began", "completionTime": r"complet|finish|end|stop"}
_COUNTERS = {"active": "active|running", "succeeded": "succeeded", "failed": "failed"}
_CONDITION = re.compile(r"(.*)\[type=(.*)\]\.status")


def word_of(fact: Fact) -> str:
    return match[2] if (match := _CONDITION.fullmatch(fact[0])) else fact[1]


def named(state: str, facts: Iterable[Fact]) -> list[Fact]:
    """Returns the facts whose word means this state: a phase, then conditions, each by the plainest word and path."""
    found = [each for each in facts if re.fullmatch(_WORDS[state], word_of(each), re.IGNORECASE)]
    return sorted(
        found,
        key=lambda each: (
            not re.search(_PHASE, each[0]),
            each[1] != "True",
            word_of(each) != state,
            len(each[0]),
            each,
        ),
    )


def phases(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(each for each in facts if re.search(r"(?i)(phase|state|stage|status)$", each[0]))


def put_state(draft: Draft, state: str, fact: Fact, note: str = "") -> None:
    match = _CONDITION.fullmatch(fact[0])
    if match and match[1] != CONDITIONS:
        draft.put("conditions", value=match[1])
    draft.put("states", state, value=match[2] if match else {"path": fact[0], "is": fact[1]}, note=note)


def from_the_schema(draft: Draft, version: Json) -> None:
    """`version` is the CRD's entry for the sample's version."""
    schema = version["schema"]["openAPIV3Schema"].get("properties", {}).get("status", {})
    fields = list(schema_fields(schema, "status"))
    facts = [
        (each.path, str(word)) for each in fields if ROLE not in each.path for word in each.schema.get("enum") or []
    ]
    texts = [each.path for each in fields if each.type == "string" and ROLE not in each.path]
    phase = next((path for path in texts if re.search(_PHASE, path)), None)
    types = re.findall(r"@\.type==\W+(\w+)", json.dumps(version.get("additionalPrinterColumns")))
    facts += [(f"{CONDITIONS}[type={word}].status", "True") for word in types]
    for state in _WORDS:
        if found := named(state, facts):
            put_state(draft, state, found[0])
        elif state in TERMINAL:
            guess = (phase, state) if phase else (f"{CONDITIONS}[type={state}].status", "True")
            put_state(
                draft,
                state,
                guess,
                f"TODO: a guess, as the CRD does not say how a job is told to have {state.lower()}.",
            )
    times = [each.path for each in fields if each.schema.get("format") == "date-time" and ROLE not in each.path]
    put_numbers(draft, times, [each.path for each in fields if each.type == "integer"])


def put_numbers(draft: Draft, times: list[str], numbers: list[str]) -> None:
    """Picks the job's times and the roles' counters among these paths, by their names."""

    def find(pattern: str, among: Iterable[str]) -> str | None:
        return min((path for path in among if re.match(pattern, path.rpartition(".")[2], re.I)), key=len, default=None)

    for name, pattern in _TIMES.items():
        if path := find(pattern, times):
            draft.put("times", name, value=path)
    name = draft.data()["roles"][WORKER].get("name")
    spelt = [path.replace(f".{name or WORKER}.", f".{ROLE}.") for path in numbers]
    is_the_only = ("oneRole",) in draft.lines
    of_a_role = [path for path in spelt if ROLE in path or (is_the_only and (not name or path.count(".") == 1))]
    counters = {name: path for name, pattern in _COUNTERS.items() if (path := find(f"({pattern})$", of_a_role))}
    for key in (LEADER, WORKER) if counters else ():
        draft.put("roles", key, "counters", value=counters)
