"""The recovery log: what keeps the session through a crash."""
