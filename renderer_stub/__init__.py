"""The reference renderer: it holds the open scenes and prefabs, and performs their edits."""
