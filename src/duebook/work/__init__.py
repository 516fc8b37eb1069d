"""`duebook work`: agents that do a list's tasks, each in a worktree, and are judged by a check."""
