"""Keeps tracks and references pointing at an entity that is renamed, moved or regrouped."""
