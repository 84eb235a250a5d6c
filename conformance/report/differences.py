"""A difference as a sentence."""

from itertools import zip_longest

from conformance.gate.differences import SIGNAL
from conformance.judge.results import Difference
from conformance.report.text import count

_LONGEST = 100
_CONTEXT = 30
_MOST_NAMED = 3


def sentence(difference: Difference) -> str:
    """Such as: Pod <job>-worker-0, as made: spec.containers[pytorch].env[PET_NNODES] was `1:4`, is `4:1`."""
    first, *others = difference.subjects
    if first == SIGNAL:
        return f"{'New' if difference.now else 'Gone'}: {difference.field}"
    subject = first + (f" and {len(others)} more" if others else "")
    moment = f", {difference.moment}" if difference.moment else ", as made" if first[0].isupper() else ""
    texts = [each for each in (*difference.was, difference.now) if each is not None]
    same = next((at for at, letters in enumerate(zip_longest(*texts)) if len(set(letters)) > 1), 0)
    absent = "not set" if difference.field else "never made"

    def shown(text: str | None) -> str:
        return absent if text is None else f"`{_excerpt(text, same)}`" if difference.field else text

    was = " or ".join(map(shown, difference.was))
    return f"{subject}{moment}: {difference.field or 'it'} was {was}, is {shown(difference.now)}"


def where(difference: Difference, mark_unconfirmed: bool = False) -> str:
    more = len(difference.cases) - _MOST_NAMED
    named = ", ".join(difference.cases[:_MOST_NAMED]) + (f" and {count(more, 'more case')}" if more > 0 else "")
    return f"{difference.dialect}: {named}" + (
        " (not run again)" if mark_unconfirmed and not difference.confirmed else ""
    )


def _excerpt(text: str, same: int) -> str:
    """Of a long value, the part from just before it starts to differ."""
    start = max(0, same - _CONTEXT) if len(text) > _LONGEST else 0
    part = text[start : start + _LONGEST].replace("\n", r"\n")
    return "…" * bool(start) + part + "…" * (start + _LONGEST < len(text))
