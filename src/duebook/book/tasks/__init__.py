"""Tasks and lists. The files here have what the sub-packages share."""
