-- The tables and partitions whose every change is in the publication. Servers before version 15 have no row filters.
WITH listed AS (
  SELECT format('%I.%I', schemaname, tablename)::regclass AS relation
  FROM pg_publication_tables t JOIN pg_publication USING (pubname)
  WHERE pubname = 'landfall' AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND to_jsonb(t) ->> 'rowfilter' IS NULL
    AND has_schema_privilege(schemaname, 'USAGE')
)
SELECT relation::oid FROM listed UNION SELECT relid::oid FROM listed, pg_partition_tree(relation)
