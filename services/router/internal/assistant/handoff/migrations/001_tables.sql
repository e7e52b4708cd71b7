CREATE TABLE handoffs (
    receipt TEXT PRIMARY KEY,
    -- Unix microseconds. resolved_at is 0 until there is an answer.
    created_at BIGINT NOT NULL,
    resolved_at BIGINT NOT NULL,
    -- A signalbox.router.v1.HandoffState.
    state INTEGER NOT NULL,
    -- A signalbox.router.v1.Handoff.
    message BYTEA NOT NULL
);
CREATE INDEX handoffs_by_time ON handoffs (created_at, receipt);
CREATE INDEX handoffs_by_state ON handoffs (state, resolved_at);

-- One row: the signalbox.router.v1.Level that an operator has set.
CREATE TABLE forced_level (level INTEGER NOT NULL);
INSERT INTO forced_level (level) VALUES (1);
