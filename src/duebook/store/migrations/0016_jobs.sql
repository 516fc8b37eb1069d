-- How each background job last went, and which process is running it.
CREATE TABLE jobs (
    key TEXT PRIMARY KEY,
    process TEXT,
    tried_at BIGINT NOT NULL,
    worked_at BIGINT,
    error TEXT,
    failures INTEGER NOT NULL
) /*sqlite: WITHOUT ROWID */;
