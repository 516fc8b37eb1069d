"""The MCP door: tools, their schemas and the wording of their replies."""
