"""Repeating tasks: their rules, their dates, and the next one."""
