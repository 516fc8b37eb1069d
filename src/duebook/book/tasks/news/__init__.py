"""What agents hear of the changes that others make to their tasks."""
