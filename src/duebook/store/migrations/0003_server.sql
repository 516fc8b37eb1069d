-- Tokens, one-time sign-in codes and signed-in browsers. Only a secret's SHA-256 is kept.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    who TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    scopes TEXT NOT NULL,
    project_id INTEGER,
    personal BOOLEAN NOT NULL
);

-- The reminders that have fallen due, and what each person did about them.
CREATE TABLE rings (
    key TEXT NOT NULL,
    who TEXT NOT NULL,
    at BIGINT NOT NULL,
    state TEXT NOT NULL, -- ringing, missed or silent
    quiet_until BIGINT NOT NULL, -- 0 unless it was snoozed or dismissed
    PRIMARY KEY (key, who)
) /*sqlite: WITHOUT ROWID */;

-- The running servers, in the shape of `sessions`.
CREATE TABLE servers (
    id INTEGER PRIMARY KEY,
    who TEXT NOT NULL,
    name TEXT NOT NULL,
    client TEXT NOT NULL,
    process TEXT NOT NULL,
    lease BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    called_at BIGINT NOT NULL
);
