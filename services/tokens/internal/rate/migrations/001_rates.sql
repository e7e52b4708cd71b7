-- Times are Unix nanoseconds. No row matters for much more than a minute.
CREATE TABLE rate_draws (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    calls   BIGINT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX rate_draws_by_name ON rate_draws (name, expires);

CREATE TABLE rate_routers (
    id      TEXT PRIMARY KEY,
    expires BIGINT NOT NULL
);
