"""Runs a call: finds its document and its route, commits it, and replies. It knows no HTTP."""
