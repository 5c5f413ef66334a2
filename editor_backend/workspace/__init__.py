"""The session and the disk together: opening, outside changes, saving and the recovery log."""
