-- Plain SQL only, so that programs without the extension can write the source.
-- Each change is logged twice. The user's own AFTER triggers may run before these, query the index or
-- cancel these; the BEFORE entry tells a reader to look at the row all the same.
CREATE TRIGGER "{schema}"."{index}_aura_before_insert" BEFORE INSERT ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, NULL, new."{rowid}", 0);
END;
CREATE TRIGGER "{schema}"."{index}_aura_after_insert" AFTER INSERT ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, NULL, new."{rowid}", 1);
END;
CREATE TRIGGER "{schema}"."{index}_aura_before_update" BEFORE UPDATE ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, old."{rowid}", new."{rowid}", 0);
END;
CREATE TRIGGER "{schema}"."{index}_aura_after_update" AFTER UPDATE ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, old."{rowid}", new."{rowid}", 1);
END;
CREATE TRIGGER "{schema}"."{index}_aura_before_delete" BEFORE DELETE ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, old."{rowid}", NULL, 0);
END;
CREATE TRIGGER "{schema}"."{index}_aura_after_delete" AFTER DELETE ON "{source}" BEGIN
  INSERT INTO "{index}_pending"(token, old_id, new_id, done) VALUES (random() >> 16, old."{rowid}", NULL, 1);
END;

-- Keeps the log bounded with no upkeep. A reader whose place is gone reads the source again.
CREATE TRIGGER "{schema}"."{index}_aura_trim" AFTER INSERT ON "{index}_pending" WHEN new.seq % 4096 = 0 BEGIN
  DELETE FROM "{index}_pending" WHERE seq <= new.seq - 262144;
END;

-- Never fires. SQLite rewrites it when a column is renamed, and refuses to drop a column that it names.
-- Each alias is the name by which the index's options know that column.
CREATE TRIGGER "{schema}"."{index}_aura_indexed_columns" AFTER UPDATE OF "(no column)" ON "{source}" BEGIN
  SELECT new."{rowid}";
  SELECT {columns};
END;
