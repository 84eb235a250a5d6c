import gc

gc.set_threshold(
    50_000
)  # as the `conformance` command does, since loading cases makes many objects that are no garbage
