DROP TABLE IF EXISTS "{schema}"."{index}_cmm";
DROP TABLE IF EXISTS "{schema}"."{index}_marker";
DROP TABLE IF EXISTS "{schema}"."{index}_pending";
