"""Markdown. `plan.py` reads a file, and `writing.py` writes the export."""
