CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL,
    project_id INTEGER,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX decisions_by_project ON decisions (project_id);

-- A digest of the decisions that each session was last given. Project 0 is the person's own.
CREATE TABLE decisions_told (
    session_id INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (session_id, project_id)
) /*sqlite: WITHOUT ROWID */;

CREATE INDEX tasks_in_inbox ON tasks (in_review)
    WHERE NOT done AND NOT archived AND (in_review OR question <> '{}');

-- The items of the inbox for which a desktop notification was raised.
CREATE TABLE notified (key TEXT PRIMARY KEY) /*sqlite: WITHOUT ROWID */;

-- For what has happened since a given time.
CREATE INDEX tasks_by_done_at ON tasks (list_id, done_at) WHERE done_at IS NOT NULL;
CREATE INDEX tasks_by_created_at ON tasks (list_id, created_at);
CREATE INDEX revisions_by_time ON revisions (at);
