-- How far the exchange with each calendar has come. The id is the calendar's.
CREATE TABLE calendar_progress (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL,
    sent_up_to INTEGER NOT NULL
);

-- What each calendar's server has. Unlike `links` it has no history, since undo cannot change that.
CREATE TABLE calendar_items (
    id INTEGER PRIMARY KEY,
    calendar_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    uid TEXT NOT NULL,
    event_id INTEGER NOT NULL,
    etag TEXT NOT NULL,
    is_live BOOLEAN NOT NULL,
    problem TEXT NOT NULL,
    sending TEXT NOT NULL,
    base TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE UNIQUE INDEX calendar_items_by_name ON calendar_items (calendar_id, name);
CREATE INDEX calendar_items_by_event ON calendar_items (event_id, calendar_id);
CREATE INDEX calendar_items_by_uid ON calendar_items (uid);
CREATE INDEX calendar_items_unread ON calendar_items (calendar_id) WHERE problem <> '';
