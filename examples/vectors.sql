-- Search a column of embeddings by cosine distance.
.load ./auraknn
.mode box

-- An embedding is a BLOB of float32 values: numpy's tobytes(), or a JavaScript Float32Array.
-- These say how much a film has of action, comedy and romance.
CREATE TABLE films(title TEXT, year INTEGER, embedding BLOB);
INSERT INTO films VALUES
  ('Die Hard',          1988, X'0000A0400000803F00000000'),  -- [5, 1, 0]
  ('Hot Fuzz',          2007, X'000080400000A04000000000'),  -- [4, 5, 0]
  ('Airplane!',         1980, X'0000803F0000A0400000803F'),  -- [1, 5, 1]
  ('Notting Hill',      1999, X'00000000000040400000A040'),  -- [0, 3, 5]
  ('Casablanca',        1942, X'0000803F000000000000A040'),  -- [1, 0, 5]
  ('Mr. & Mrs. Smith',  2005, X'000080400000404000004040');  -- [4, 3, 3]

CREATE VIRTUAL TABLE nn USING aura_knn(films, columns=embedding, metric=cosine);

.print Nearest to a romantic comedy:
SELECT title, round(nn.dist, 4) AS dist FROM nn('[0, 1, 1]', 3) AS nn JOIN films ON films.rowid = nn.id
ORDER BY nn.dist;

.print Most like Die Hard, made after 2000:
SELECT title, round(nn.dist, 4) AS dist FROM nn JOIN films ON films.rowid = nn.id
WHERE nn.query = (SELECT embedding FROM films WHERE title = 'Die Hard') AND year > 2000
ORDER BY nn.dist LIMIT 2;
