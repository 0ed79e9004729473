-- Index a CSV file, search it, and watch the index follow a write.
-- From the repository root: sqlite3 < examples/demo.sql
.load ./auraknn
.mode box
.import --csv examples/data/letter.csv letter

-- The 16 numeric columns are found and scaled; the text label is skipped.
CREATE VIRTUAL TABLE nn USING aura_knn(letter);

.print The 5 letters nearest to row 1, a T:
SELECT nn.id, letter.lettr, round(nn.dist, 4) AS dist
FROM nn JOIN letter ON letter.rowid = nn.id
WHERE nn.query_id = 1 AND nn.k = 5
ORDER BY nn.dist, nn.id;

-- Without k, rows stream in order of distance, so any filter works.
.print The 3 nearest that are not a T:
SELECT nn.id, letter.lettr, round(nn.dist, 4) AS dist
FROM nn JOIN letter ON letter.rowid = nn.id
WHERE nn.query_id = 1 AND letter.lettr <> 'T'
ORDER BY nn.dist LIMIT 3;

.print After an INSERT, the new row 20001 is found at once:
INSERT INTO letter VALUES ('T', 2, 8, 3, 5, 1, 8, 13, 0, 6, 6, 10, 8, 0, 8, 0, 9);
SELECT id, round(dist, 4) AS dist FROM nn('[2, 8, 3, 5, 1, 8, 13, 0, 6, 6, 10, 8, 0, 8, 0, 9]', 3);
