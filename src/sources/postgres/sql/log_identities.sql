-- Each table and partition among $1 that holds rows, with what the log needs of it.
SELECT c.oid, coalesce(pg_partition_root(c.oid)::oid, c.oid), c.oid::regclass::text, c.relkind = 'r', c.relpersistence = 'u',
       c.relreplident = 'f' OR EXISTS (
         SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
           AND CASE c.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident ELSE false END),
       concat_ws(' ', c.oid, c.relfilenode, (SELECT string_agg(i.xmin::text, ',') FROM pg_inherits i WHERE inhrelid = c.oid))
FROM pg_class c WHERE c.oid = ANY ($1::oid[])
ORDER BY c.oid
