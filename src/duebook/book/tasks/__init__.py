"""Tasks and lists: their fields, state, order, dependencies and claims."""
