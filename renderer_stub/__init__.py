"""The reference renderer: it owns one scene and its undo, and performs the ops on it."""
