-- When each answer was given, so that old ones can be dropped.
ALTER TABLE requests ADD COLUMN at BIGINT NOT NULL DEFAULT 0;
UPDATE requests SET at = coalesce((SELECT max(at) FROM revisions), 0);
CREATE INDEX requests_by_age ON requests (at);
-- These digests cover every field and its place. An empty one matches any arguments.
UPDATE requests SET digest = '';

-- The later revisions that an undo took with it, from when that undo is itself undone.
ALTER TABLE revisions ADD COLUMN also_undoes TEXT NOT NULL DEFAULT '[]';
