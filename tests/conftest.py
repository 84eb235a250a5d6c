import gc

gc.set_threshold(50_000)  # as the `conformance` command does: loading cases makes many objects and no garbage
