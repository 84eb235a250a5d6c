from conformance.trial.all_kinds import served_as as served_as  # forwarded
