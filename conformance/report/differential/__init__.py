"""The differential gate: accounts of what an operator did, a snapshot of them, and what differs."""
