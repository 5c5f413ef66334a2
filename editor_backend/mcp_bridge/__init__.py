"""Serves a project to agents over MCP. Only `server` imports the SDK."""
