"""JSON as text: reading it, and writing it back the way its file spells it."""
