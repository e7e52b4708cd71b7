-- Rows are never deleted: a router may come back with an old spool at any time.
CREATE TABLE spools (
    id    TEXT PRIMARY KEY,
    turn  BIGINT NOT NULL, -- the latest that was applied
    place BIGINT NOT NULL  -- of the last attempt that was applied
);
