"""The calls. Each file holds one feature's, and declares each beside its handler."""
