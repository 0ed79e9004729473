DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_indexed_columns";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_before_insert";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_after_insert";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_before_update";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_after_update";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_before_delete";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_after_delete";
DROP TRIGGER IF EXISTS "{schema}"."{index}_aura_trim";
