"""Taking an operator's leader Lease, as another replica does when the leader has been cut off."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH
from conformance.kube.waiting import until
from conformance.spec.workload import DOMAIN

_HELD_SECONDS = 180  # longer than a case, and yet an operator gets it back by itself after a killed run


def take_leases(api: Api, paths: Iterable[str], has_exited: Callable[[], object]) -> None:
    """A leader may go on until its lead would have run out, which the Lease says."""
    now, longest = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"), 0
    for path in paths:
        longest = max(longest, api.get(path)["spec"]["leaseDurationSeconds"])
        held = round(_HELD_SECONDS * api.timing.scale)
        spec = {"holderIdentity": DOMAIN, "leaseDurationSeconds": held, "acquireTime": now, "renewTime": now}
        api.raw("PATCH", path, {"spec": spec}, content_type=MERGE_PATCH)
    until(has_exited, longest * api.timing.scale)
