"""Whether someone can walk from one point to another, and by what path."""
