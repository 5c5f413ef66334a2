"""What the merge and its clients both know of conflicts."""

# The reason of a conflict whose values say it all, so that a client need not show it.
BOTH_CHANGED = "It was changed since."
