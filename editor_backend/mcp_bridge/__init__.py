"""Serves a project to agents over MCP. Only `server` and `http.connections` import the SDK."""
