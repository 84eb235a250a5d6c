"""Cases as pytest items. The controller holds the cluster and the desk; every process runs trials."""
