CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL,
    name TEXT NOT NULL,
    start TEXT NOT NULL,
    zone TEXT,
    length BIGINT NOT NULL,
    location TEXT NOT NULL,
    description TEXT NOT NULL,
    alarm_minutes_before INTEGER,
    recurrence TEXT,
    extra TEXT NOT NULL,
    skipped TEXT NOT NULL,
    changed TEXT NOT NULL,
    until TEXT,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL
);
CREATE INDEX events_in_time ON events (last_at, first_at);
CREATE INDEX events_by_uid ON events (uid);
