-- The tasks that were deleted for good, so that importing their source again leaves them out.
CREATE TABLE erased (id INTEGER PRIMARY KEY, uid TEXT NOT NULL, project_id INTEGER);
