"""An outside renderer: its socket, the calls that are relayed to it, and what it reports."""
