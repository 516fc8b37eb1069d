-- How each background job last went, and which process is running it.
CREATE TABLE jobs (
    key TEXT PRIMARY KEY,
    process TEXT,
    tried_at BIGINT NOT NULL,
    worked_at BIGINT,
    error TEXT,
    failures INTEGER NOT NULL
) /*sqlite: WITHOUT ROWID */;

-- What each ntfy topic has been sent, or holds for later. It has no words and no address.
CREATE TABLE pushed (
    topic TEXT NOT NULL,
    sequence TEXT NOT NULL,
    at BIGINT NOT NULL,
    digest TEXT NOT NULL, -- empty until the server has answered
    PRIMARY KEY (topic, sequence)
) /*sqlite: WITHOUT ROWID */;
