-- A cache: any row may go at any time. `digest` is of the whole problem, which its users bring
-- along, so only a summary is here. It is also the resource's id, unless one was chosen.
-- `plans` is laid out in core/policy/memory.h.
CREATE TABLE policies (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    digest TEXT NOT NULL,
    walks INTEGER NOT NULL,
    candidates INTEGER NOT NULL,
    pairs INTEGER NOT NULL,
    loss INTEGER NOT NULL,
    cheapest REAL NOT NULL,
    dearest REAL NOT NULL,
    reliability REAL NOT NULL,
    sources INTEGER NOT NULL,
    question_order INTEGER NOT NULL,
    prepared INTEGER NOT NULL,
    plans BLOB NOT NULL
) STRICT;
CREATE INDEX policies_by_digest ON policies (digest);
