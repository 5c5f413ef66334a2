"""The open documents, their histories and the proposals on them, as state with no I/O."""
