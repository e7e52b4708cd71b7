CREATE TABLE conversations (
    -- The name of the key, and the id that it chose.
    owner TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    local_only BOOLEAN NOT NULL,
    turn_count INTEGER NOT NULL,
    -- Unix microseconds.
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- The request that is being answered in it, until held_until. No other is meanwhile.
    holder TEXT NOT NULL,
    held_until BIGINT NOT NULL,
    PRIMARY KEY (owner, id)
);
CREATE INDEX conversations_by_owner ON conversations (owner, updated_at, id);
CREATE INDEX conversations_by_age ON conversations (updated_at);

CREATE TABLE turns (
    owner TEXT NOT NULL,
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    -- A model answered, so models are sent the turn as history.
    answered BOOLEAN NOT NULL,
    -- A signalbox.router.v1.Turn.
    message BYTEA NOT NULL,
    PRIMARY KEY (owner, conversation, number),
    FOREIGN KEY (owner, conversation) REFERENCES conversations (owner, id) ON DELETE CASCADE
);
