"""The MCP client. Only `connection` brings in the SDK, and it is loaded when a server is first contacted."""
