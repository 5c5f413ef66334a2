"""What each call does. Nothing here knows of HTTP."""
