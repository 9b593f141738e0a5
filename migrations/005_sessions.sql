-- A session stores what it was told, and never a posterior. Its version is
-- 1 + changes + (its dataset's version - first_version).
CREATE TABLE sessions (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    dataset TEXT, -- `uses` keeps it, and every set that the session has been on
    first_version INTEGER NOT NULL,
    score TEXT NOT NULL,
    ess REAL NOT NULL,
    walks INTEGER NOT NULL,
    cost REAL NOT NULL,
    loss INTEGER NOT NULL, -- 0: zero_one, 1: shd, 2: session_losses
    matrix_side INTEGER NOT NULL,
    reliability REAL NOT NULL,
    sources INTEGER NOT NULL,
    ranked INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    count INTEGER NOT NULL, -- of the candidates that it makes; 0 where they were given
    max_parents INTEGER NOT NULL,

    candidate_set TEXT NOT NULL,
    changes INTEGER NOT NULL DEFAULT 0,
    renewals INTEGER NOT NULL DEFAULT 0,
    checked_rows INTEGER NOT NULL DEFAULT 0, -- the last check's prefix, and the reports it knew
    checked_reports INTEGER NOT NULL DEFAULT 0,
    challenger BLOB -- a packed set of one DAG
) STRICT;

-- One row for each true candidate: its losses, as IEEE 754 doubles, little-endian.
CREATE TABLE session_losses (
    session INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    truth INTEGER NOT NULL,
    losses BLOB NOT NULL,
    PRIMARY KEY (session, truth)
) STRICT;

CREATE TABLE session_costs (
    session INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    cost REAL NOT NULL,
    PRIMARY KEY (session, number)
) STRICT;

CREATE TABLE session_rules (
    session INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    kind INTEGER NOT NULL, -- 0: a required edge, 1: a forbidden one, 2: `first` is in `tier`
    first TEXT NOT NULL,
    second TEXT,
    tier INTEGER NOT NULL,
    PRIMARY KEY (session, number)
) STRICT;

-- Not WITHOUT ROWID, where a deleted report can stay readable: see server/store/scrub.h.
CREATE TABLE session_reports (
    session INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    finding INTEGER NOT NULL, -- 0: absent, 1: forward, 2: backward, 3: present, 4: unknown
    reliability REAL NOT NULL,
    source TEXT,
    rows INTEGER NOT NULL,
    status INTEGER NOT NULL, -- 0: standing, 1: replaced, 2: withdrawn
    actor TEXT,
    created INTEGER NOT NULL,
    withdrawn_by TEXT,
    withdrawn INTEGER,
    PRIMARY KEY (session, number)
) STRICT;

CREATE TABLE session_renewals (
    session INTEGER NOT NULL REFERENCES resources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    former_set TEXT NOT NULL,
    candidate_set TEXT NOT NULL,
    reason TEXT NOT NULL,
    rows INTEGER NOT NULL,
    actor TEXT,
    created INTEGER NOT NULL,
    PRIMARY KEY (session, number)
) STRICT;
