-- Flag a suspicious row as it is inserted. Programs that write this table now need the extension.
.load ./auraknn
.mode box
.import --csv examples/data/penguins.csv penguins

CREATE VIRTUAL TABLE nn USING aura_knn(penguins, exclude=year);
CREATE TABLE alerts(id INTEGER, score REAL, detail TEXT);

-- The local outlier factor is near 1 for a row as crowded as its neighbours, and grows with its isolation.
CREATE TRIGGER screen AFTER INSERT ON penguins BEGIN
  INSERT INTO alerts
  SELECT new.rowid, score, detail FROM nn WHERE outlier = 'lof' AND k = 20 AND query_id = new.rowid AND score > 2;
END;

INSERT INTO penguins VALUES ('Adelie', 'Dream', 38.9, 18.2, 190, 3700, 'male', 2010);     -- row 345: ordinary
INSERT INTO penguins VALUES ('Gentoo', 'Biscoe', 47.1, 14.8, 216, 5.05, 'female', 2010);  -- row 346: kilograms
INSERT INTO penguins VALUES ('Gentoo', 'Biscoe', 49.6, 15.9, 224, 5600, 'male', 2010);    -- row 347: ordinary

SELECT a.id, round(a.score, 2) AS score, part.key AS main_cause, round(max(part.value), 2) AS difference
FROM alerts a, json_each(a.detail) part GROUP BY a.id;
