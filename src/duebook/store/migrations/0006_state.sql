-- Derived: whether a task waits for one that is open. With it, ready tasks are found by index.
ALTER TABLE tasks ADD COLUMN blocked BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE tasks SET blocked = TRUE WHERE id IN (
    SELECT task_id FROM waits JOIN tasks AS other ON other.id = on_id
    WHERE NOT other.done AND NOT other.archived
);
CREATE INDEX tasks_unblocked ON tasks (list_id, position)
    WHERE NOT done AND NOT archived AND NOT blocked;
CREATE INDEX tasks_by_urgency ON tasks (list_id, pinned DESC, (coalesce(priority, '') = 'high') DESC, position)
    WHERE NOT done AND NOT archived AND NOT blocked AND (pinned OR priority = 'high');

-- Derived: where each step begins. A step is a run of unarchived tasks with the same "group".
CREATE TABLE steps (
    list_id INTEGER NOT NULL,
    position TEXT /*postgres: COLLATE "C" */ NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (list_id, position)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX steps_by_name ON steps (list_id, name);
INSERT INTO steps SELECT list_id, position, "group" FROM (
    SELECT list_id, position, "group",
        lag("group") OVER (PARTITION BY list_id ORDER BY position) AS previous
    FROM tasks WHERE NOT archived
) AS listed WHERE previous IS NULL OR previous <> "group"
ON CONFLICT DO NOTHING;

-- For a step's progress, and for whether anything in a list waits.
CREATE INDEX tasks_done ON tasks (list_id, position) WHERE done AND NOT archived;
CREATE INDEX tasks_held_back ON tasks (list_id, position)
    WHERE NOT done AND NOT archived
    AND (blocked OR replace(lower(tags), '[', ',') LIKE '%,"needs-person"%');

-- Deleted words are cleared out of the search index after a permanent delete, not at every edit.
/*sqlite: INSERT INTO task_words (task_words, rank) VALUES ('secure-delete', 0); */
