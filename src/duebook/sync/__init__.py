"""Keeping a shared project in step with its git branch."""
