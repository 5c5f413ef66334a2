"""Scenes as values: the model, its edits, queries, diffs and merges. No I/O."""
