-- A network never changes, and does not depend on the dataset that it was fitted to.
-- `account` is JSON: where it came from, and its warnings.
CREATE TABLE networks (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    variables INTEGER NOT NULL,
    edges INTEGER NOT NULL,
    cells INTEGER NOT NULL,
    account TEXT NOT NULL
) STRICT;

-- Positions count from 0 in byte order of the names. Each state is UTF-8 and ends with a NUL.
-- `parents` holds rising 32-bit positions and the other blobs hold doubles, all little-endian, laid
-- out as in core/network/network.h.
CREATE TABLE network_variables (
    network INTEGER NOT NULL REFERENCES networks ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    states BLOB NOT NULL,
    cuts BLOB,
    parents BLOB,
    probabilities BLOB NOT NULL,
    experience BLOB,
    PRIMARY KEY (network, position)
) STRICT;
