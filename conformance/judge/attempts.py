from conformance.judge.aggregate import with_earlier as with_earlier  # forwarded
