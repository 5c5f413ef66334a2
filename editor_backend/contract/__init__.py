"""What callers may send and receive, declared once. See `registry`."""
