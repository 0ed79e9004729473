-- Link every letter to its 10 nearest, exactly and by Z-order with neighbourhood propagation (ZNP).
.load ./auraknn
.mode box
.import --csv examples/data/letter.csv letter

CREATE VIRTUAL TABLE nn USING aura_knn(letter);
CREATE TABLE exact AS SELECT id, neighbor, rank, dist FROM aura_graph('nn', 10);
CREATE TABLE znp AS SELECT id, neighbor, rank, dist FROM aura_graph('nn', 10, 'znp');

.print The first edges of row 1:
SELECT id, neighbor, rank, round(dist, 4) AS dist FROM exact WHERE id = 1 AND rank <= 5;

-- ZNP may miss a neighbour, but its distances are true. An edge is right if it is within the exact 10th distance.
SELECT count(*) AS znp_edges, round(100 * avg(znp.dist <= exact.dist), 2) AS percent_right
FROM znp JOIN exact ON exact.id = znp.id AND exact.rank = 10;
