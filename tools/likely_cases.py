"""Which cases speak of the same things as a piece of text. It orders work, and decides nothing."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from conformance.spec import support
from conformance.spec.case import CaseFile
from conformance.spec.dialect import Dialect
from conformance.spec.plan import plans

_STEM = 5


def likely_cases(text: str, cases: Iterable[CaseFile], dialect: Dialect) -> list[str]:
    """Those that the dialect can run, by BM25."""
    files = [file for file in cases if not all(map(support.unsupported, plans(file, dialect)))]
    words = {file.id: _words(f"{file.id} {file.case.title} " * 2 + file.document.text) for file in files}
    spread = Counter(word for each in words.values() for word in each)
    usual = sum(each.total() for each in words.values()) / max(len(words), 1)

    def score(case: str) -> float:
        its, damping = words[case], 0.3 + 0.9 * words[case].total() / usual
        shared = sorted(its.keys() & _words(text).keys())
        return sum(math.log(len(words) / spread[word]) * its[word] / (its[word] + damping) for word in shared)

    return sorted(words, key=score, reverse=True)


def _words(text: str) -> Counter[str]:
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+|\d+", re.sub(r"https?://\S+", "", text))
    return Counter(word.lower().removesuffix("s")[:_STEM] for word in found)
