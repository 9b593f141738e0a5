-- A set never changes. core/decide/candidate_packing.c gives the layout of `packed`; the columns
-- before it let a listing leave it unread.
CREATE TABLE candidate_sets (
    resource INTEGER PRIMARY KEY REFERENCES resources ON DELETE CASCADE,
    count INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    classes INTEGER NOT NULL,
    disputed_pairs INTEGER NOT NULL,
    sampled INTEGER NOT NULL,
    transient INTEGER NOT NULL,
    packed BLOB NOT NULL
) STRICT;

-- A set that pogd made for a session goes with its last user.
CREATE TRIGGER transient_set_unused AFTER DELETE ON uses
WHEN EXISTS (SELECT 1 FROM candidate_sets WHERE resource = OLD.used AND transient)
    AND NOT EXISTS (SELECT 1 FROM uses WHERE used = OLD.used)
BEGIN
    DELETE FROM resources WHERE key = OLD.used;
END;
