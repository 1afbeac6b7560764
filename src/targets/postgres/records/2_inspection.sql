-- Reading the staged objects from the catalog. The catalog's statistics lag behind thousands of new tables, and the
-- planner then picks nested loops that take quadratic time; hence enable_nestloop.

CREATE VIEW staging_schemas AS
SELECT n.oid, s.* FROM schemas s JOIN pg_namespace n ON n.nspname = s.staging;

CREATE VIEW staged_relations AS
SELECT s.live::text AS schema, c.* FROM pg_class c JOIN staging_schemas s ON s.oid = c.relnamespace;

-- The tables whose rows are moved, with their partitions.
CREATE VIEW loaded_relations AS
WITH RECURSIVE tree (oid) AS (
  SELECT to_regclass(name)::oid FROM tables
  UNION SELECT i.inhrelid FROM pg_inherits i JOIN tree ON tree.oid = i.inhparent
)
SELECT * FROM staged_relations JOIN tree USING (oid);

-- What went live, until it is withdrawn. An index goes with its table.
CREATE VIEW live_objects AS
WITH objects AS (SELECT s.live::text AS schema, class, object FROM switched JOIN schemas s USING (staging))
TABLE objects
UNION ALL
SELECT schema, class, indexrelid FROM objects JOIN pg_index ON (class, object) = ('pg_class'::regclass, indrelid);

-- One row for each of the run's things, staged or live, under its live schema's name. `relation` is what it belongs to.
-- Checks and defaults are taken as stored, since printing each takes time by the square of its table's columns.
CREATE FUNCTION definitions()
RETURNS TABLE (kind text, schema text, name text, member text, relation text, definition text)
LANGUAGE sql SET search_path FROM CURRENT SET enable_nestloop = off
SET TimeZone = 'UTC' SET IntervalStyle = 'postgres' SET extra_float_digits = 1 AS $$
  WITH relations AS MATERIALIZED (
    TABLE staged_relations
    UNION ALL SELECT schema, c.* FROM live_objects JOIN pg_class c ON (class, object) = (c.tableoid, c.oid)
  ),
  columns AS MATERIALIZED (
    SELECT r.schema, r.relname, r.relowner, a.attrelid, a.attnum, a.attname, a.attidentity, a.attacl,
           concat_ws(' ', a.atttypid, a.atttypmod, a.attcollation, a.attnotnull, a.attgenerated) AS definition
    FROM relations r JOIN pg_attribute a ON a.attrelid = r.oid
    WHERE a.attnum > 0 AND NOT a.attisdropped AND r.relkind NOT IN ('i', 'I', 'S')
  ),
  routines AS MATERIALIZED (
    SELECT s.live::text AS schema, p.* FROM pg_proc p JOIN staging_schemas s ON s.oid = p.pronamespace
    UNION ALL SELECT schema, p.* FROM live_objects JOIN pg_proc p ON (class, object) = (p.tableoid, p.oid)
  )
  SELECT CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END, schema, relname, '', relname,
         concat_ws(' ', relkind, relpersistence, relowner, relrowsecurity, relispartition, md5(relpartbound::text),
                   CASE relkind WHEN 'v' THEN reloptions END)
  FROM relations WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
  UNION ALL
  SELECT 'sequence', schema, relname, '', relname, concat_ws(' ', seqincrement, seqmin, seqmax, seqcycle)
  FROM relations JOIN pg_sequence ON seqrelid = oid
  UNION ALL
  SELECT 'column', schema, relname, attname, relname, definition FROM columns
  UNION ALL
  SELECT 'default', schema, relname, attname, relname, concat(attidentity, md5(adbin::text))
  FROM columns LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  WHERE adbin IS NOT NULL OR attidentity <> ''
  UNION ALL
  SELECT 'index', r.schema, r.relname, '', t.relname, concat(indisvalid, md5(pg_get_indexdef(r.oid)))
  FROM relations r JOIN pg_index ON indexrelid = r.oid JOIN relations t ON t.oid = indrelid
  UNION ALL
  SELECT 'constraint', schema, relname, conname, relname,
         concat(convalidated, md5(coalesce(conbin::text, pg_get_constraintdef(c.oid))))
  FROM relations r JOIN pg_constraint c ON conrelid = r.oid
  UNION ALL
  SELECT 'trigger', schema, relname, tgname, relname, concat(tgenabled, md5(pg_get_triggerdef(t.oid)))
  FROM relations r JOIN pg_trigger t ON tgrelid = r.oid
  WHERE tgname NOT IN ('landfall_seal', 'landfall_record', 'landfall_record_truncate') AND (NOT tgisinternal OR tgenabled <> 'O')
  UNION ALL
  SELECT 'rule', schema, relname, rulename, relname, md5(ev_action::text)
  FROM relations r JOIN pg_rewrite ON ev_class = r.oid
  UNION ALL
  SELECT 'policy', schema, relname, polname, relname,
         md5(concat_ws(' ', polcmd, polpermissive, polroles, polqual, polwithcheck))
  FROM relations r JOIN pg_policy ON polrelid = r.oid
  UNION ALL
  SELECT 'child table', schema, relname, inhrelid::regclass::text, relname, ''
  FROM relations r JOIN pg_inherits ON inhparent = r.oid WHERE relkind = 'r'
  UNION ALL
  SELECT 'routine', schema, proname, '', proname,
         md5(string_agg(text, ' ' ORDER BY text COLLATE "C"))
  FROM routines,
       concat_ws(' ', proargtypes, prorettype, prosrc, md5(prosqlbody::text), proconfig, prosecdef, provolatile,
                 proisstrict, proowner) AS text
  GROUP BY schema, proname
  UNION ALL
  SELECT 'type', s.live, typname, '', typname, typtype::text
  FROM pg_type JOIN staging_schemas s ON s.oid = typnamespace
  LEFT JOIN relations r ON r.oid = typrelid
  WHERE typarray <> 0 AND coalesce(relkind, 'c') = 'c'
  UNION ALL
  SELECT DISTINCT 'grant', schema, name,
         concat(privilege_type, detail, ' to ', CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END),
         name, ''
  FROM (SELECT schema, relname, '', relowner, relacl FROM relations
        UNION ALL SELECT schema, relname, format(' (%I)', attname), relowner, attacl FROM columns
        UNION ALL SELECT schema, proname, '', proowner, proacl FROM routines) AS rights (schema, name, detail, owner, acl),
       aclexplode(acl)
  WHERE acl IS NOT NULL AND grantee <> owner
$$;

CREATE FUNCTION definitions_hash() RETURNS text LANGUAGE sql SET search_path FROM CURRENT AS $$
  SELECT encode(sha256(coalesce(string_agg(hash, '' ORDER BY hash), '')), 'hex')
  FROM definitions() d, sha256(convert_to(d::text, 'UTF8')) AS hash
$$;

-- A row can change only if a seal is lifted, even for a moment, or its table is rewritten, replaced or attached
-- elsewhere. Each of those leaves a new oid, xmin or relfilenode here.
CREATE FUNCTION seal_hash() RETURNS text LANGUAGE sql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
  WITH relations AS MATERIALIZED (TABLE staged_relations)
  SELECT encode(sha256(convert_to(string_agg(mark, ',' ORDER BY mark COLLATE "C"), 'UTF8')), 'hex')
  FROM (
    SELECT concat_ws(' ', oid, relfilenode, relname) FROM relations WHERE relkind IN ('r', 'p', 'm')
    UNION ALL
    SELECT concat_ws(' ', t.oid, t.xmin) FROM relations r JOIN pg_trigger t ON tgrelid = r.oid
    WHERE tgname = 'landfall_seal'
    UNION ALL
    SELECT concat_ws(' ', inhrelid, i.xmin) FROM relations r JOIN pg_inherits i ON inhparent = r.oid
    UNION ALL
    SELECT concat_ws(' ', attrelid, string_agg(attnum || ':' || attname, ' ' ORDER BY attnum))
    FROM relations r JOIN pg_attribute ON attrelid = r.oid WHERE attnum > 0 AND relkind = 'r' GROUP BY attrelid
    UNION ALL
    SELECT concat_ws(' ', oid, xmin) FROM pg_proc WHERE oid = to_regproc('seal')
    UNION ALL
    SELECT id FROM run
  ) AS marks (mark)
$$;

-- A table with its partitions.
CREATE FUNCTION table_tree(root regclass) RETURNS SETOF oid LANGUAGE sql ROWS 1 AS $$
  SELECT root::oid UNION SELECT relid::oid FROM pg_partition_tree(root)
$$;

-- What seal_hash() holds of one table.
CREATE FUNCTION table_mark(name text) RETURNS text LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off AS $$
BEGIN
  RETURN (
    SELECT md5(string_agg(concat_ws(' ', c.oid, relfilenode,
      (SELECT t.oid || ':' || t.xmin FROM pg_trigger t WHERE tgrelid = c.oid AND tgname = 'landfall_seal'),
      (SELECT string_agg(i.xmin::text, ',') FROM pg_inherits i WHERE inhrelid = c.oid),
      (SELECT string_agg(attnum || ':' || attname, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid),
      (SELECT xmin FROM pg_proc WHERE oid = to_regproc('seal'))), ';' ORDER BY c.oid))
    FROM pg_class c WHERE c.oid = ANY (ARRAY(SELECT table_tree(to_regclass(name)))));
END $$;

CREATE FUNCTION fingerprint() RETURNS text LANGUAGE sql SET search_path FROM CURRENT AS $$
  SELECT seal_hash() || ':' || CASE WHEN hash = definitions_prepared THEN definitions_verified ELSE hash END
  FROM run, definitions_hash() AS hash
$$;

-- What is there but not fit for use.
CREATE FUNCTION unfit() RETURNS TABLE (schema text, relation text, complaint text)
LANGUAGE sql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
  SELECT schema, relname, 'the table is unlogged, so a crash would empty it'
  FROM loaded_relations WHERE relpersistence <> 'p'
  UNION ALL
  SELECT schema, relname, 'the table has no statistics'
  FROM loaded_relations r
  WHERE reltuples <> 0 AND NOT EXISTS (
    SELECT FROM pg_stats JOIN schemas s ON s.staging = schemaname WHERE (s.live, tablename) = (r.schema, r.relname))
  UNION ALL
  SELECT schema, relname, format('index %s is not valid', indexrelid::regclass)
  FROM staged_relations JOIN pg_index ON indrelid = oid WHERE NOT indisvalid
  UNION ALL
  SELECT DISTINCT schema, relname, 'a trigger that enforces a foreign key is disabled'
  FROM staged_relations r JOIN pg_trigger ON tgrelid = r.oid WHERE tgisinternal AND tgenabled NOT IN ('O', 'A')
  UNION ALL
  SELECT schema, relname, 'the materialized view has not been filled'
  FROM staged_relations WHERE NOT relispopulated
$$;
