ALTER TABLE "{schema}"."{index}_cmm" RENAME TO "{new_index}_cmm";
ALTER TABLE "{schema}"."{index}_marker" RENAME TO "{new_index}_marker";
ALTER TABLE "{schema}"."{index}_pending" RENAME TO "{new_index}_pending";
