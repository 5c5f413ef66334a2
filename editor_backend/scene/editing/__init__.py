"""Whole edits: the ops and the actions, each from its parameters to one undo entry."""
