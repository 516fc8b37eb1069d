-- The person's other calendars. Their addresses and passwords are kept outside the book.
CREATE TABLE calendars (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL,
    name TEXT NOT NULL,
    color TEXT NOT NULL,
    kind TEXT NOT NULL,
    host TEXT NOT NULL,
    hidden BOOLEAN NOT NULL,
    is_default BOOLEAN NOT NULL,
    read_only BOOLEAN NOT NULL
);
ALTER TABLE events ADD COLUMN calendar_id INTEGER;
ALTER TABLE events ADD COLUMN read_only TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN free BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE revisions ADD COLUMN is_refresh BOOLEAN NOT NULL DEFAULT FALSE;
