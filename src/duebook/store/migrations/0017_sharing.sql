-- Projects that are shared through git. The person's own lists have no project.
CREATE TABLE shares (
    id INTEGER PRIMARY KEY,
    project_id INTEGER,
    remote TEXT NOT NULL,
    address TEXT NOT NULL,
    folder TEXT,
    is_off BOOLEAN NOT NULL,
    "commit" TEXT,
    revision INTEGER NOT NULL,
    unsent TEXT NOT NULL,
    incomplete TEXT NOT NULL,
    damaged TEXT NOT NULL,
    conflicts TEXT NOT NULL
);
-- The link to one file of a shared branch.
CREATE INDEX links_by_key ON links (key);
