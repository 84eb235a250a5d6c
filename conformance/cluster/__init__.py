"""The three clusters, and the client that talks to them."""
