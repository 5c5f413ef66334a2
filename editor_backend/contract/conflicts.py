"""What the merge and its clients both know of conflicts."""

from editor_backend.errors import coded

# The reason of a conflict whose values say it all, so that a client need not show it.
BOTH_CHANGED = coded("changed_since", "It was changed since.")
