-- Every change first advances this one row. Its lock puts the changes of all replicas
-- in one order, so a reader that has seen a revision has seen all before it.
CREATE TABLE knowledge_clock (revision BIGINT NOT NULL);
INSERT INTO knowledge_clock VALUES (0);

CREATE TABLE knowledge_documents (
    id              TEXT PRIMARY KEY,
    fingerprint     TEXT NOT NULL,    -- SHA-256 of the source, or of the content without one
    digest          TEXT NOT NULL,    -- SHA-256 of the content
    owner           TEXT NOT NULL,
    conversation_id TEXT NOT NULL,
    playbook        BOOLEAN NOT NULL,
    model_derived   BOOLEAN NOT NULL,
    local_only      BOOLEAN NOT NULL,
    title           TEXT NOT NULL,
    source          TEXT NOT NULL,
    format          INTEGER NOT NULL,
    passage_count   INTEGER NOT NULL,
    first_revision  BIGINT NOT NULL UNIQUE,
    revision        BIGINT NOT NULL UNIQUE,
    created_at      BIGINT NOT NULL,  -- Unix microseconds
    updated_at      BIGINT NOT NULL,
    body            TEXT NOT NULL,    -- last, so that SQLite reads the rest without it
    UNIQUE (fingerprint, owner)
);

-- Ids are drawn from the clock, so an id never stands for another text.
CREATE TABLE knowledge_passages (
    id          BIGINT PRIMARY KEY,
    document_id TEXT NOT NULL REFERENCES knowledge_documents ON DELETE CASCADE,
    heading     TEXT NOT NULL,
    body        TEXT NOT NULL
);
CREATE INDEX knowledge_passages_by_document ON knowledge_passages (document_id, id);

CREATE TABLE knowledge_vectors (
    passage_id BIGINT NOT NULL REFERENCES knowledge_passages ON DELETE CASCADE,
    model      TEXT NOT NULL,
    revision   BIGINT NOT NULL,
    vector     BYTEA NOT NULL,        -- one signed byte a dimension
    PRIMARY KEY (passage_id, model)
);
CREATE INDEX knowledge_vectors_by_revision ON knowledge_vectors (model, revision);

CREATE TABLE knowledge_deletions (
    revision    BIGINT PRIMARY KEY,
    document_id TEXT NOT NULL
);
