"""Reading many tasks: listings and search, the inbox, the report and the picture."""
