-- Scopes and units are the numbers of BudgetScope and BudgetUnit.

-- Kept for every provider and key, so that a budget set today knows of this morning.
CREATE TABLE budget_spend (
    scope    INTEGER NOT NULL,
    name     TEXT NOT NULL,
    day      TEXT NOT NULL,
    tokens   BIGINT NOT NULL,
    nano_usd BIGINT NOT NULL,
    PRIMARY KEY (scope, name, day)
);

CREATE TABLE budget_leases (
    scope    INTEGER NOT NULL,
    name     TEXT NOT NULL,
    period   TEXT NOT NULL,
    unit     INTEGER NOT NULL,
    spool_id TEXT NOT NULL,
    turn     BIGINT NOT NULL, -- in which it was last claimed
    amount   BIGINT NOT NULL,
    reserved BIGINT NOT NULL, -- the part held for calls in flight
    expires  BIGINT NOT NULL, -- Unix nanoseconds
    PRIMARY KEY (scope, name, period, unit, spool_id)
);

-- Which router was told that a budget reached a mark, and in which of its turns.
CREATE TABLE budget_notices (
    scope    INTEGER NOT NULL,
    name     TEXT NOT NULL,
    period   TEXT NOT NULL,
    unit     INTEGER NOT NULL,
    size     BIGINT NOT NULL, -- the limit
    percent  INTEGER NOT NULL,
    spool_id TEXT NOT NULL,
    turn     BIGINT NOT NULL,
    PRIMARY KEY (scope, name, period, unit, size, percent)
);
