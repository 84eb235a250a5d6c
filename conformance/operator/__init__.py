"""Installing, starting and watching the operator under test."""
