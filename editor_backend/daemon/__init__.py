"""A daemon from start to stop."""
