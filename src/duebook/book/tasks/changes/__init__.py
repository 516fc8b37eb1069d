"""Changing stored tasks: each operation, and the batches that carry them."""
