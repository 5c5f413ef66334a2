"""Prefab instances: what they expand to, and how they are edited."""
