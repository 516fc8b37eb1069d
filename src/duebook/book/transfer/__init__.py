"""Imports, and the book or a project as it is exported."""
