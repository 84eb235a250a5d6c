"""Running cases on a cluster and recording their timelines."""
