"""The causes that a baseline already accepts."""

from conformance.explore.causes import Cause, cause_named
from conformance.report.baseline import Baseline


def known_causes(baseline: Baseline) -> list[Cause]:
    return list(filter(None, (cause_named(entry.case, entry.dialect) for entry in baseline.known or [])))
