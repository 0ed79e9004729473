-- Fill the gaps in the penguins table from the birds that are most alike.
.load ./auraknn
.mode box
.import --csv examples/data/penguins.csv penguins

-- NA is missing in a numeric column. In a categorical one it could be a real value, so say so.
CREATE VIRTUAL TABLE nn USING aura_knn(penguins, exclude=year, categorical=(species, island, sex), missing=(sex='NA'));

-- One row for each missing cell: the mean, or the vote, of the 5 nearest birds that have that column.
CREATE TABLE filled AS SELECT id, name, value FROM aura_impute('nn', 5);
SELECT id, name, value FROM filled ORDER BY id, name;

-- The source changes only when you write the values back.
UPDATE penguins SET sex = filled.value FROM filled WHERE filled.id = penguins.rowid AND filled.name = 'sex';
SELECT sex, count(*) AS birds FROM penguins GROUP BY sex;
