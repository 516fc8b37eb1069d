-- Times are epoch milliseconds. Lists and objects are JSON text.

/*postgres: CREATE TABLE duebook (version INTEGER NOT NULL); INSERT INTO duebook VALUES (0); */

-- The last id given out for each table, so that none is used twice.
CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL) /*sqlite: WITHOUT ROWID */;
INSERT INTO counters VALUES ('lists', 3);

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    origin TEXT,
    folder TEXT,
    merged_into INTEGER
);

CREATE TABLE lists (
    id INTEGER PRIMARY KEY,
    project_id INTEGER,
    name TEXT NOT NULL,
    color TEXT NOT NULL,
    builtin TEXT,
    steps_in_order BOOLEAN NOT NULL DEFAULT FALSE,
    open_count INTEGER NOT NULL DEFAULT 0,
    done_count INTEGER NOT NULL DEFAULT 0,
    archived_count INTEGER NOT NULL DEFAULT 0,
    touched_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX lists_by_project ON lists (project_id);
INSERT INTO lists (id, name, color, builtin) VALUES
    (1, '', '#3b82f6', 'wip'), (2, '', '#10b981', 'personal'), (3, '', '#8b8d98', 'other');

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL,
    list_id INTEGER NOT NULL,
    position TEXT /*postgres: COLLATE "C" */ NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    "group" TEXT NOT NULL,
    priority TEXT,
    tags TEXT NOT NULL,
    due TEXT /*postgres: COLLATE "C" */,
    alarm_minutes_before INTEGER,
    color TEXT,
    pinned BOOLEAN NOT NULL,
    done BOOLEAN NOT NULL,
    done_at BIGINT,
    archived BOOLEAN NOT NULL,
    "after" TEXT NOT NULL,
    holder INTEGER,
    former_holder INTEGER,
    branch TEXT,
    description TEXT NOT NULL
);
CREATE INDEX tasks_in_order ON tasks (list_id, position);
CREATE INDEX tasks_open ON tasks (list_id, position) WHERE NOT done AND NOT archived;
CREATE INDEX tasks_urgent ON tasks (list_id, position)
    WHERE NOT done AND NOT archived AND (pinned OR priority = 'high');
CREATE INDEX tasks_archived ON tasks (list_id, position) WHERE archived;
CREATE INDEX tasks_due ON tasks (due) WHERE due IS NOT NULL AND NOT done AND NOT archived;
CREATE INDEX tasks_held ON tasks (holder) WHERE holder IS NOT NULL;

-- Derived from tasks.after, to be followed in both directions.
CREATE TABLE waits (
    task_id INTEGER NOT NULL,
    on_id INTEGER NOT NULL,
    PRIMARY KEY (task_id, on_id)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX waits_reversed ON waits (on_id);

-- Derived: each task's words, folded for search. Both forms answer the same LIKE query.
/*sqlite:
CREATE VIRTUAL TABLE task_words USING fts5(words, tokenize = 'trigram', detail = none, columnsize = 0);
INSERT INTO task_words (task_words, rank) VALUES ('secure-delete', 1);
*/
/*postgres: CREATE TABLE task_words (rowid INTEGER PRIMARY KEY, words TEXT NOT NULL); */

CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL,
    author TEXT NOT NULL,
    at BIGINT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notes_by_task ON notes (task_id);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    who TEXT NOT NULL,
    name TEXT NOT NULL,
    client TEXT NOT NULL,
    process TEXT,
    lease BIGINT,
    seen_at BIGINT NOT NULL,
    called_at BIGINT NOT NULL,
    UNIQUE (who, name)
);
CREATE INDEX sessions_by_process ON sessions (process);

CREATE TABLE checklists (
    id INTEGER PRIMARY KEY,
    project_id INTEGER,
    session_id INTEGER,
    task_id INTEGER,
    unfinished INTEGER NOT NULL,
    touched_at BIGINT NOT NULL
);
CREATE INDEX checklists_by_session ON checklists (session_id);
CREATE INDEX checklists_by_task ON checklists (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX checklists_unfinished ON checklists (touched_at) WHERE unfinished > 0;

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    checklist_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    status TEXT NOT NULL,
    fields TEXT NOT NULL
);
CREATE INDEX items_by_checklist ON items (checklist_id);

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    at BIGINT NOT NULL,
    who TEXT NOT NULL,
    client TEXT NOT NULL,
    agent BOOLEAN NOT NULL,
    session TEXT,
    project_id INTEGER,
    summary TEXT NOT NULL,
    size INTEGER NOT NULL,
    undoes INTEGER,
    undone_by INTEGER
);

-- `old` is null for a new record, `new` for a deleted one, and both once a task is erased.
CREATE TABLE changes (
    revision INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    kind TEXT NOT NULL,
    record_id INTEGER NOT NULL,
    project_id INTEGER,
    task_id INTEGER,
    action TEXT NOT NULL,
    "old" TEXT,
    "new" TEXT,
    PRIMARY KEY (revision, sequence)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX changes_by_task ON changes (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX changes_deleting ON changes (kind, record_id) WHERE "new" IS NULL;

-- The first answer to each request_id. Answers hold ids and counts, never a task's words.
CREATE TABLE requests (
    key TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    answer TEXT NOT NULL
) /*sqlite: WITHOUT ROWID */;
