"""The queries that only the board asks."""
