ALTER TABLE tasks ADD COLUMN parent INTEGER;
ALTER TABLE tasks ADD COLUMN start TEXT;
ALTER TABLE tasks ADD COLUMN recurrence TEXT;
ALTER TABLE tasks ADD COLUMN series TEXT;
ALTER TABLE tasks ADD COLUMN assignee TEXT;
ALTER TABLE tasks ADD COLUMN url TEXT;
ALTER TABLE tasks ADD COLUMN found_in INTEGER;
ALTER TABLE tasks ADD COLUMN question TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tasks ADD COLUMN in_review BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE tasks ADD COLUMN returned BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE tasks ADD COLUMN sent_by INTEGER;
ALTER TABLE tasks ADD COLUMN summary TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN done_by TEXT;
ALTER TABLE tasks ADD COLUMN evidence TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tasks ADD COLUMN archive_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE lists ADD COLUMN review BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE notes ADD COLUMN kind TEXT NOT NULL DEFAULT '';

-- Derived: the start that holds a task back, and its assignee without case or punctuation.
ALTER TABLE tasks ADD COLUMN not_before TEXT /*postgres: COLLATE "C" */ NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN assignee_key TEXT NOT NULL DEFAULT '';

-- The tag needs-person becomes a question, whose text is the reason that its release gave. The
-- history is rewritten alike, so that undoing that release takes the question away.
CREATE TEMPORARY TABLE tagged AS SELECT task_id, side, side AS had, side AS has FROM (
    SELECT task_id, "old" AS side FROM changes WHERE kind = 'tasks'
    UNION SELECT task_id, "new" FROM changes WHERE kind = 'tasks'
    UNION SELECT id, '{"tags":' || tags || '}' FROM tasks
) AS sides WHERE lower(side) LIKE '%"needs-person"%';
/*sqlite:
UPDATE tagged SET had = side -> 'tags', has = (
    SELECT json_group_array(value) FROM json_each(side, '$.tags') WHERE lower(value) <> 'needs-person'
);
*/
/*postgres:
UPDATE tagged SET had = (side::json -> 'tags')::text, has = (
    SELECT '[' || coalesce(string_agg(value::text, ',' ORDER BY place), '') || ']'
    FROM json_array_elements(side::json -> 'tags') WITH ORDINALITY AS listed (value, place)
    WHERE lower(value::text) <> '"needs-person"'
);
*/
DELETE FROM tagged WHERE had IS NULL OR had = has;
CREATE INDEX tagged_by_task ON tagged (task_id);

CREATE TEMPORARY TABLE asked AS SELECT task_id, CAST(
    /*sqlite: json_object */ /*postgres: json_build_object */ (
        'text', coalesce(reason.text, 'This task needs a person.'),
        'options', /*sqlite: json_array() */ /*postgres: json_build_array() */,
        'author', coalesce(reason.author, 'owner'),
        'at', coalesce(reason.at, (SELECT created_at FROM tasks WHERE id = parked.task_id), 0)
    ) AS TEXT
) AS question
FROM (SELECT DISTINCT task_id FROM tagged) AS parked LEFT JOIN (
    SELECT id, text, author, at FROM notes
) AS reason ON reason.id = (
    SELECT max(noted.record_id) FROM changes AS noted
    JOIN changes AS released ON released.revision = noted.revision
        AND released.sequence = noted.sequence - 1
    JOIN notes ON notes.id = noted.record_id
    WHERE noted.task_id = parked.task_id AND noted.kind = 'notes'
        AND released.task_id = noted.task_id AND released.action = 'released'
);
CREATE INDEX asked_by_task ON asked (task_id);

UPDATE changes SET "old" = replace("old", '"tags":[', '"question":{},"tags":[')
    WHERE kind = 'tasks' AND "new" IN (SELECT side FROM tagged WHERE task_id = changes.task_id)
    AND "old" NOT IN (SELECT side FROM tagged WHERE task_id = changes.task_id);
UPDATE changes SET "new" = replace("new", '"tags":[', '"question":{},"tags":[')
    WHERE kind = 'tasks' AND "old" IN (SELECT side FROM tagged WHERE task_id = changes.task_id)
    AND "new" NOT IN (SELECT side FROM tagged WHERE task_id = changes.task_id);
UPDATE changes SET "old" = replace(side, '"tags":' || had, '"question":' || question || ',"tags":' || has)
    FROM tagged JOIN asked ON asked.task_id = tagged.task_id
    WHERE kind = 'tasks' AND changes.task_id = tagged.task_id AND "old" = side;
UPDATE changes SET "new" = replace(side, '"tags":' || had, '"question":' || question || ',"tags":' || has)
    FROM tagged JOIN asked ON asked.task_id = tagged.task_id
    WHERE kind = 'tasks' AND changes.task_id = tagged.task_id AND "new" = side;
UPDATE tasks SET tags = has, question = asked.question
    FROM tagged JOIN asked ON asked.task_id = tagged.task_id
    WHERE id = tagged.task_id AND tags = had;
DROP TABLE tagged;
DROP TABLE asked;

-- Derived from tasks.tags.
CREATE TABLE task_tags (
    tag TEXT NOT NULL,
    task_id INTEGER NOT NULL,
    PRIMARY KEY (tag, task_id)
) /*sqlite: WITHOUT ROWID */;
INSERT INTO task_tags SELECT DISTINCT listed.value, tasks.id FROM tasks,
    /*sqlite: json_each(tags) AS listed */
    /*postgres: json_array_elements_text(tags::json) AS listed (value) */;

-- What `next` offers, in its order. Tasks that are later or for others lie in other ranges.
DROP INDEX tasks_by_urgency;
CREATE INDEX tasks_offered ON tasks (
    list_id, assignee_key, not_before,
    (CASE WHEN returned THEN 0 ELSE 4 END + CASE WHEN pinned THEN 0 ELSE 2 END
        + CASE WHEN priority = 'high' THEN 0 ELSE 1 END),
    position
) WHERE NOT done AND NOT archived AND NOT in_review AND question = '{}' AND NOT blocked;
DROP INDEX tasks_urgent;
CREATE INDEX tasks_urgent ON tasks (list_id)
    WHERE NOT done AND NOT archived AND (returned OR pinned OR priority = 'high');
DROP INDEX tasks_held_back;
CREATE INDEX tasks_blocked ON tasks (list_id, position) WHERE NOT done AND NOT archived AND blocked;
CREATE INDEX tasks_later ON tasks (list_id, not_before)
    WHERE NOT done AND NOT archived AND not_before <> '';
CREATE INDEX tasks_assigned ON tasks (assignee_key, list_id) WHERE assignee_key <> '';
CREATE INDEX tasks_for_a_person ON tasks (list_id, position)
    WHERE NOT done AND NOT archived AND (in_review OR question <> '{}');
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_found ON tasks (found_in) WHERE found_in IS NOT NULL;
-- PostgreSQL limits the length of an index's entry.
CREATE INDEX tasks_by_text ON tasks (substr(text, 1, 200)) WHERE NOT done AND NOT archived;
