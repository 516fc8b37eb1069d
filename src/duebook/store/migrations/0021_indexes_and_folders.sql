-- A word of one or two letters is found by the trigrams that begin with it. Two spaces after a
-- task's words make each of its letters begin one. `task_trigrams` only reads the index.
/*sqlite:
UPDATE task_words_content SET c0 = c0 || '  ';
INSERT INTO task_words (task_words) VALUES ('rebuild');
CREATE VIRTUAL TABLE task_trigrams USING fts5vocab(task_words, instance);
*/

-- So that the agenda passes over other projects' tasks, and counts events, without reading them.
DROP INDEX tasks_due;
CREATE INDEX tasks_due ON tasks (due, list_id) WHERE due IS NOT NULL AND NOT done AND NOT archived;
CREATE INDEX events_in_series ON events (id) WHERE recurrence IS NOT NULL OR extra <> '[]';

-- The clones and homes from which a project has been synced, which its paths go without.
ALTER TABLE shares ADD COLUMN own_folders TEXT NOT NULL DEFAULT '{}';
