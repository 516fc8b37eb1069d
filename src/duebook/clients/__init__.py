"""The programs that use duebook: their settings files and their hooks."""
