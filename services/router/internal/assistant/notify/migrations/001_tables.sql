-- A message that one channel has yet to take. Times are Unix microseconds.
CREATE TABLE outbox (
    id BIGINT PRIMARY KEY,
    channel TEXT NOT NULL,
    -- Messages with the same page leave in the order of their ids.
    page TEXT NOT NULL,
    urgent BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    tries INTEGER NOT NULL,
    parts_sent INTEGER NOT NULL,
    -- A notify.Message, as JSON.
    message BYTEA NOT NULL
);
CREATE INDEX outbox_by_page ON outbox (channel, page, id);
CREATE INDEX outbox_by_turn ON outbox (channel, urgent DESC, id);
CREATE INDEX outbox_by_age ON outbox (created_at);

-- One row. An id is never used again, since a router may still be sending its message.
CREATE TABLE outbox_ids (latest BIGINT NOT NULL);
INSERT INTO outbox_ids (latest) VALUES (0);
