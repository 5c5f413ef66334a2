"""HTTP and the sockets. It parses and spells, and decides nothing."""
