from conformance.store.snapshot import read_snapshot as read_snapshot  # forwarded
from conformance.store.snapshot import require_setting as require_setting  # forwarded
