"""What the Makefile runs to maintain the project."""
