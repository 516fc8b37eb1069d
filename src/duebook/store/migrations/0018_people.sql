ALTER TABLE tasks ADD COLUMN filed_as INTEGER;
ALTER TABLE sessions ADD COLUMN project_id INTEGER;
ALTER TABLE sessions ADD COLUMN machine TEXT;

-- The names under which this book's owner has shared a project. 0 stands for the person's lists.
CREATE TABLE own_names (
    project_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (project_id, name)
) /*sqlite: WITHOUT ROWID */;

-- What the last sync knew of the claims on a shared task. It holds none of the task's words.
CREATE TABLE shared_claims (
    project_id INTEGER NOT NULL,
    uid TEXT NOT NULL,
    known TEXT NOT NULL,
    PRIMARY KEY (project_id, uid)
) /*sqlite: WITHOUT ROWID */;
