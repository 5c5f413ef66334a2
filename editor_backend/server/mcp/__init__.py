"""MCP over Streamable HTTP, inside the daemon."""
