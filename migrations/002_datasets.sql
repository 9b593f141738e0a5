-- A large upload is written in several transactions, and the last one publishes it. Until then its
-- batch is `staged`, and a new dataset has no `resource`.
--
-- Appends leave this row alone, so a dataset's version is the higher of `version` and its last
-- batch's number.
CREATE TABLE datasets (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    resource INTEGER UNIQUE REFERENCES resources ON DELETE CASCADE,
    version INTEGER NOT NULL DEFAULT 0,
    staged INTEGER NOT NULL DEFAULT 0,
    charset TEXT,
    notation TEXT NOT NULL
) STRICT;

-- The treatment of each column; see core/table/treatment.h. Position -1 holds what a dataset without
-- columns will declare for those that its first rows bring. A list is a blob of texts, each ending
-- with a NUL.
CREATE TABLE dataset_columns (
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    declared_role TEXT NOT NULL,
    letter_case TEXT NOT NULL,
    bins INTEGER NOT NULL,
    states BLOB NOT NULL,
    missing BLOB NOT NULL,
    aliases BLOB NOT NULL,
    declared_cuts BLOB NOT NULL,
    role TEXT NOT NULL,
    reason TEXT NOT NULL,
    cuts BLOB NOT NULL,
    settled INTEGER NOT NULL,
    through INTEGER NOT NULL,
    PRIMARY KEY (dataset, position)
) STRICT;

-- The rows, in order of (batch, part). core/table/chunk.h gives the layout of a body, whose base is
-- `batch`. A large batch has several parts, and small ones are merged under the first one's number.
CREATE TABLE dataset_chunks (
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    batch INTEGER NOT NULL,
    part INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (dataset, batch, part)
) STRICT;
