-- Learn from the first 16,000 letters and classify the last 4,000 by a vote of their neighbours.
.load ./auraknn
.mode box
.import --csv examples/data/letter.csv letter

CREATE TABLE known AS SELECT * FROM letter WHERE rowid <= 16000;
CREATE VIRTUAL TABLE nn USING aura_knn(known);

-- aura_vector passes a row's values in the order of the indexed columns.
CREATE TABLE result AS
SELECT t.lettr AS truth, aura_vote(known.lettr, nn.dist, 'distance') AS guess
FROM letter t
JOIN nn ON nn.k = 4
       AND nn.query = aura_vector(t."x.box", t."y.box", t.width, t.high, t.onpix, t."x.bar", t."y.bar", t.x2bar,
                                  t.y2bar, t.xybar, t.x2ybr, t.xy2br, t."x.ege", t.xegvy, t."y.ege", t.yegvx)
JOIN known ON known.rowid = nn.id
WHERE t.rowid > 16000
GROUP BY t.rowid;

SELECT count(*) AS letters, round(100 * avg(guess = truth), 2) AS percent_right FROM result;

.print The commonest mistakes:
SELECT truth, guess, count(*) AS times FROM result
WHERE guess <> truth GROUP BY truth, guess ORDER BY times DESC, truth, guess LIMIT 5;
