"""Edits of prefabs and of their instances."""
