"""Sharing a project with other books, through the files of a git branch."""
