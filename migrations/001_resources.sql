-- Everything that has an id. A subject's own tables refer to `key`, which is never reused, and
-- cascade from it.
CREATE TABLE resources (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    created INTEGER NOT NULL,
    UNIQUE (kind, id)
) STRICT;
CREATE INDEX resources_in_order ON resources (kind, key);

-- What keeps a resource from being deleted.
CREATE TABLE uses (
    user INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    used INTEGER NOT NULL REFERENCES resources,
    PRIMARY KEY (user, used)
) STRICT, WITHOUT ROWID;
CREATE INDEX uses_by_used ON uses (used);

-- What a write with an Idempotency-Key did, committed with it.
CREATE TABLE receipts (
    actor TEXT NOT NULL,
    key TEXT NOT NULL,
    digest BLOB NOT NULL,
    id TEXT NOT NULL,
    number INTEGER NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (actor, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX receipts_by_age ON receipts (created);

-- `outcome` is NULL until the job ends. `body` is its call's reply, or the message of its failure.
CREATE TABLE jobs (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    route TEXT NOT NULL,
    outcome TEXT,
    content_type TEXT,
    body BLOB
) STRICT;
