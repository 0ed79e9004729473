-- List the strangest of 58,000 sensor readings, each with the column that sets it apart.
.load ./auraknn
.mode box
.import --csv examples/data/shuttle.csv shuttle

CREATE VIRTUAL TABLE nn USING aura_knn(shuttle);

-- 'kth' scores a row by the distance to its k-th neighbour.
-- detail is a JSON object of each column's mean scaled difference from those neighbours.
CREATE TABLE strangest AS
SELECT id, score, detail FROM nn WHERE outlier = 'kth' AND k = 10 ORDER BY score DESC LIMIT 10;

SELECT s.id, round(s.score, 4) AS score, part.key AS main_cause, round(max(part.value), 4) AS difference
FROM strangest s, json_each(s.detail) part
GROUP BY s.id ORDER BY s.score DESC;
