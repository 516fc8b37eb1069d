"""The log and undo."""
