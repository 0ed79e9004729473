-- The stored index. Row 0 is the manifest; the others are pieces of the matrix.
CREATE TABLE IF NOT EXISTS "{schema}"."{index}_cmm"(id INTEGER PRIMARY KEY, bytes BLOB);

-- One row, with rowid 2. VACUUM and .dump renumber it, as they may the source's rows.
CREATE TABLE IF NOT EXISTS "{schema}"."{index}_marker"(unused);

-- The log of changed rowids. A writer's OR clause overrides a trigger's, so no constraint here may ever be hit.
-- A rollback reuses numbers; the random token tells the new entry from the old.
CREATE TABLE IF NOT EXISTS "{schema}"."{index}_pending"(seq INTEGER PRIMARY KEY, token, old_id, new_id, done);
