-- Attempts as they arrived, until they are folded into the tree.
CREATE TABLE ledger_inbox (
    spool_id TEXT NOT NULL,
    place    BIGINT NOT NULL, -- of the last attempt, in its spool
    attempts BYTEA NOT NULL,
    PRIMARY KEY (spool_id, place)
);

-- A tree of days, their hours, and those hours' blocks of attempts. Large columns
-- come last, so that reading the others does not read them.
CREATE TABLE ledger_nodes (
    name       TEXT PRIMARY KEY,
    parent     TEXT NOT NULL,   -- empty for a day
    first_time BIGINT NOT NULL, -- Unix nanoseconds
    last_time  BIGINT NOT NULL,
    size       BIGINT NOT NULL, -- attempts ever put under it
    is_block   BOOLEAN NOT NULL,
    requests   BYTEA,           -- in a block, a hash of each request id
    tally      BYTEA NOT NULL,
    attempts   BYTEA            -- in a block
);
CREATE INDEX ledger_children ON ledger_nodes (parent);
CREATE INDEX ledger_blocks_by_age ON ledger_nodes (last_time) WHERE is_block;

-- One row: the number of the latest fold, which names its blocks.
CREATE TABLE ledger_folds (folds BIGINT NOT NULL);
INSERT INTO ledger_folds VALUES (0);
