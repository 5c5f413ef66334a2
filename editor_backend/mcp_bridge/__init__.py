"""Serves a project's daemon to agents over MCP. Only `server` imports the MCP SDK."""
