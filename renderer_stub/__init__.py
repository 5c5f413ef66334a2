"""The reference renderer: it holds the live world, its history, the journal and unsaved assets."""
