-- Times are Unix microseconds.
CREATE TABLE alerts (
    id TEXT PRIMARY KEY,
    key_name TEXT NOT NULL,
    -- A hash of the key's name and the sender's group. Deliveries go to its latest alert.
    group_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- A signalbox.router.v1.AlertState.
    state INTEGER NOT NULL,
    urgency INTEGER NOT NULL,
    -- When a triage is due, and when on-call is told without one. Zero is never.
    triage_at BIGINT NOT NULL,
    pass_on_at BIGINT NOT NULL,
    -- An alert.progress, as JSON.
    progress BYTEA NOT NULL,
    -- A signalbox.router.v1.Alert.
    message BYTEA NOT NULL
);
CREATE INDEX alerts_by_group ON alerts (group_id, created_at);
CREATE INDEX alerts_by_time ON alerts (created_at, id);
CREATE INDEX alerts_by_key ON alerts (key_name, created_at, id);
CREATE INDEX alerts_by_age ON alerts (updated_at);
CREATE INDEX alerts_to_triage ON alerts (urgency DESC, created_at, triage_at) WHERE triage_at > 0;
CREATE INDEX alerts_to_pass_on ON alerts (urgency DESC, pass_on_at) WHERE pass_on_at > 0;
