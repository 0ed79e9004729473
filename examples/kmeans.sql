-- Group the penguins by their measurements alone, then compare the groups with the species.
.load ./auraknn
.mode box
.import --csv examples/data/penguins.csv penguins
DELETE FROM penguins WHERE body_mass_g = 'NA';  -- two birds were never measured

CREATE VIRTUAL TABLE nn USING aura_knn(penguins, exclude=year, normalize=zscore);

-- 3 clusters, with seed 1: the same seed gives the same result.
SELECT c.cluster, count(*) AS birds, sum(species = 'Adelie') AS adelie, sum(species = 'Chinstrap') AS chinstrap,
       sum(species = 'Gentoo') AS gentoo, round(avg(body_mass_g)) AS mean_mass_g
FROM aura_kmeans('nn', 3, 1) AS c JOIN penguins ON penguins.rowid = c.id
GROUP BY c.cluster;
