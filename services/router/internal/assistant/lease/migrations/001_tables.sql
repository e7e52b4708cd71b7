CREATE TABLE work_leases (
    name TEXT PRIMARY KEY,
    router TEXT NOT NULL,
    -- Tells one taking of a lease from the next.
    token TEXT NOT NULL,
    -- Unix microseconds.
    expires_at BIGINT NOT NULL
);
