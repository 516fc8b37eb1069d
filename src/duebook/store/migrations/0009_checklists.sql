-- The history of one list, checklist or checklist item. A task's has an index of its own.
CREATE INDEX changes_by_record ON changes (kind, record_id) WHERE task_id IS NULL;

-- The task whose permanent deletion took items from a checklist, until its agent writes again.
ALTER TABLE checklists ADD COLUMN erased_task INTEGER;
