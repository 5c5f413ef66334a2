"""The daemon: HTTP, routing, the renderer's socket, saving, recovery and the watch stream."""
