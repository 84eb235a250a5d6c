from conformance.report.explain import Choice as Choice  # forwarded
from conformance.report.explain import choose as choose  # forwarded
