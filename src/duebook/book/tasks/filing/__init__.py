"""Filing new tasks, from a plan or a typed line."""
