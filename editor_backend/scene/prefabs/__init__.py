"""Prefab instances: what their entries say, and the members that they expand to."""
