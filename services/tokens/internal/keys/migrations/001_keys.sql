-- Rows are never deleted: that is what keeps names unique and keyless mode ended.
CREATE TABLE api_keys (
    folded_name TEXT PRIMARY KEY,     -- the name in lower case
    secret_hash TEXT NOT NULL UNIQUE, -- SHA-256, in hex
    settings    TEXT NOT NULL,        -- an ApiKey message in JSON, without its secret
    revoked_at  BIGINT                -- Unix seconds
);
