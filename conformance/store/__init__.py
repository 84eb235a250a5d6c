"""Results, baselines and run folders on disk. Only this package knows their older formats."""
