-- A cache: any row may go at any time. The resource's id is a digest of the whole problem, which
-- its users bring along, so only a summary is here. `plans` is laid out in core/policy/memory.h.
CREATE TABLE policies (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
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
