ALTER TABLE tasks ADD COLUMN archived_with_parent BOOLEAN NOT NULL DEFAULT FALSE;

CREATE INDEX tasks_open_subtasks ON tasks (parent)
    WHERE parent IS NOT NULL AND NOT done AND NOT archived;
