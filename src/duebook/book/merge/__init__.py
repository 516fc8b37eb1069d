"""The one three-way merge, between the book and any source."""
