-- Lists and notes get what names them in any book, as tasks and events have.
ALTER TABLE lists ADD COLUMN uid TEXT NOT NULL DEFAULT '';
ALTER TABLE notes ADD COLUMN uid TEXT NOT NULL DEFAULT '';
UPDATE lists SET uid = /*sqlite: lower(hex(randomblob(16))) */ /*postgres: md5(random()::text || id) */;
UPDATE notes SET uid = /*sqlite: lower(hex(randomblob(16))) */ /*postgres: md5(random()::text || id) */;

-- A task is found by the start of its uid.
/*postgres: ALTER TABLE tasks ALTER COLUMN uid TYPE TEXT COLLATE "C"; */
CREATE INDEX tasks_by_uid ON tasks (uid);

CREATE TABLE sources (id INTEGER PRIMARY KEY, format TEXT NOT NULL, name TEXT NOT NULL);

-- Which item of a source each record is, and its fields as they were last exchanged.
CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    record_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    base TEXT NOT NULL,
    item TEXT NOT NULL
);
CREATE INDEX links_by_record ON links (kind, record_id);
