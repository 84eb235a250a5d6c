"""Why the API server refused a write. Only some refusals are the API's judgement of what was sent."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from conformance.judge.entries import Answered
from conformance.spec.model import Json

Sort = Literal["validation", "policy", "webhook", "budget", "panic", "malformed", "rights", "quota", "other"]

_WEBHOOK = re.compile(r'admission webhook "([^"]*)" denied the request')
# The first that matches. A webhook passes on its own panic, its lack of rights, or a type error as a denial.
_WORDS: dict[Sort, str] = {
    "panic": r"denied the request: (\w+ )?panic\b",
    "malformed": "must be of type|cannot unmarshal|cannot be handled as a|unknown field|failed to create typed patch",
    "rights": r'is forbidden: User "[^"]*" cannot',
    "quota": "exceeded quota|failed quota|status unknown for quota",
    "webhook": _WEBHOOK.pattern,
    "policy": "ValidatingAdmissionPolicy .* denied request",
    "budget": "disruption budget",
}
_FLAWS: dict[Sort, str] = {
    "panic": "a webhook panicked on it",
    "malformed": "it was not well formed, so the case or the dialect is wrong",
    "rights": "it was refused for lack of rights",
    "quota": "it was refused by a quota",
    "other": "it was refused without being judged",
}


def sort_of(text: str, status: int | None = None) -> Sort | None:
    """The sort of a refusal, or None for a failure that is no refusal. With no status, it is known to be one."""
    found = next((sort for sort, words in _WORDS.items() if re.search(words, text)), None)
    if found == "webhook" and status and status >= 500:  # it says itself that it broke down
        return "other"
    by_status: dict[int | None, Sort] = {None: "validation", 422: "validation", 400: "other"}
    return found or by_status.get(status)


def webhook_in(text: str) -> str | None:
    return found[1] if (found := _WEBHOOK.search(text)) else None


@dataclass(frozen=True)
class Refusal:
    text: str
    sort: Sort
    status: int | None = None
    by_operator: bool | None = None  # of a webhook: is it the operator's own? None where that is not known

    @classmethod
    def on(cls, entry: Answered) -> Self | None:
        if (text := entry.rejected) is None:
            return None
        facts = entry.refusal or {}
        return cls(text, facts.get("sort") or sort_of(text) or "other", facts.get("status"), facts.get("byOperator"))

    def fields(self) -> Json:
        """The fields with which an entry records it."""
        owner = {} if self.by_operator is None else {"byOperator": self.by_operator}
        return {"rejected": self.text, "refusal": {"sort": self.sort, "status": self.status, **owner}}

    @property
    def flaw(self) -> str | None:
        """Why it is not a proper refusal, if it is not."""
        return _FLAWS.get(self.sort)
