"""The three kinds of cluster (local, kind and existing), and what a run does to their namespaces, nodes and pods."""
