"""Scopes, tokens, apps and servers."""
