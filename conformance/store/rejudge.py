from conformance.store.runs import rejudge as rejudge  # forwarded
