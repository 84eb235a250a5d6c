"""What to do next: the keys that would let a user's dialect run more of the catalogue."""

from collections import Counter
from collections.abc import Iterator

from conformance.judge.results import Run
from conformance.report.text import count
from conformance.spec.claims import claims

COLUMNS = ("Key", "Unlocks", "If your API has this")


def unlocks(run: Run) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    """Yields a title and rows for each dialect, the key that brings most first."""
    for dialect, locked in run.locked.items():
        wanted = Counter(key for keys in locked.values() for key in keys)
        alone = Counter(keys[0] for keys in locked.values() if len(keys) == 1)
        rows = []
        for key in sorted(wanted.keys() & claims().keys(), key=lambda key: (-alone[key], -wanted[key], key)):
            more = f", and {wanted[key] - alone[key]} more with other keys" if wanted[key] > alone[key] else ""
            rows.append((key, count(alone[key], "case") + more, claims()[key].says))
        if rows:
            yield f"Next: {count(len(locked), 'more case')} can run once {dialect} has these keys", rows
