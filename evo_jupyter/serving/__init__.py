"""What the MCP server does, apart from the protocol."""
