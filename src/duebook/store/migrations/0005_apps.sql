-- The apps that have asked for scopes, and what the owner answered.
CREATE TABLE apps (
    id INTEGER PRIMARY KEY,
    app_id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    waiting TEXT NOT NULL,
    scopes TEXT NOT NULL,
    denied TEXT NOT NULL,
    project_id INTEGER
);
