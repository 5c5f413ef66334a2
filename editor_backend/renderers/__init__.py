"""Where edits are performed: in this process, in our own renderer, or in somebody else's."""
