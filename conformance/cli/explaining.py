from conformance.cli.reporting import explain as explain  # forwarded
from conformance.cli.reporting import repro as repro  # forwarded
