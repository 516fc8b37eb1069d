ALTER TABLE sessions ADD COLUMN connection TEXT;
ALTER TABLE sessions ADD COLUMN branch TEXT;
ALTER TABLE sessions ADD COLUMN worktree TEXT;
ALTER TABLE sessions ADD COLUMN label TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN has_news BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX sessions_by_connection ON sessions (who, connection, has_news)
    WHERE connection IS NOT NULL;

-- What each agent has yet to hear: which revision changed which of its tasks. It holds no words.
CREATE TABLE news (
    session_id INTEGER NOT NULL,
    task_id INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    took_items BOOLEAN NOT NULL, -- the agent's checklist items went with the task
    told_in TEXT, -- the digest of the request that told it, kept in case that is sent again
    PRIMARY KEY (session_id, task_id, revision)
) /*sqlite: WITHOUT ROWID */;

ALTER TABLE revisions ADD COLUMN label TEXT NOT NULL DEFAULT '';
ALTER TABLE revisions ADD COLUMN only_ticks BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE revisions SET only_ticks = TRUE WHERE summary LIKE '%checklist item%' AND NOT EXISTS (
    SELECT 1 FROM changes WHERE revision = revisions.id AND (
        kind <> 'items' OR action NOT IN ('completed', 'started', 'reopened')
        OR "new" LIKE '%"fields":%'
    )
);
CREATE INDEX revisions_unfolded ON revisions (id) WHERE NOT only_ticks;
