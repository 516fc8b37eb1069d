"""The server: the board, its API, live updates and MCP over HTTP, on one port."""
