-- A message to the bot. The row outlasts its answer, since Telegram may deliver it again.
CREATE TABLE telegram_inbox (
    chat BIGINT NOT NULL,
    message_id BIGINT NOT NULL,
    thread BIGINT NOT NULL,
    -- Unix microseconds.
    received_at BIGINT NOT NULL,
    -- The starts of its answer.
    tries INTEGER NOT NULL,
    -- NULL once it is answered.
    message BYTEA,
    PRIMARY KEY (chat, message_id)
);
CREATE INDEX telegram_inbox_waiting ON telegram_inbox (chat, thread, message_id) WHERE message IS NOT NULL;
CREATE INDEX telegram_inbox_by_age ON telegram_inbox (received_at);

-- The latest /new in a chat, or in a topic of one.
CREATE TABLE telegram_conversations (
    chat BIGINT NOT NULL,
    thread BIGINT NOT NULL,
    message_id BIGINT NOT NULL,
    PRIMARY KEY (chat, thread)
);
