"""Whether a run is worse than a baseline, a snapshot or another run. Nothing here prints."""
