"""The live session as a state machine. The renderer runs it, and the daemon keeps a replica."""
