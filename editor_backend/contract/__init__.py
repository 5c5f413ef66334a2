"""The shapes of what callers send and receive. The calls that use them are declared in `api`."""
