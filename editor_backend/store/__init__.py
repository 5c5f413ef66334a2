"""The disk: project paths, the one writer, the catalog, the recovery log and checkpoints."""
