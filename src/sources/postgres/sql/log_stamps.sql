-- One hash that changes with the publication, and one that changes with the definitions of the schemas $1.
-- Neither changes with a temporary table.
WITH relations AS (SELECT oid, xmin FROM pg_class WHERE relnamespace = ANY ($1::oid[]))
SELECT (SELECT left(md5(concat_ws(' ', p.oid, p.xmin, (SELECT sum(r.xmin::text::bigint) FROM pg_publication_rel r WHERE prpubid = p.oid))), 16)
        FROM pg_publication p WHERE pubname = 'landfall'),
       (SELECT concat(count(*), ':', sum(version::text::bigint)) FROM (
          SELECT xmin FROM relations
          UNION ALL SELECT a.xmin FROM pg_attribute a JOIN relations r ON r.oid = attrelid WHERE attnum > 0
          UNION ALL SELECT x.xmin FROM pg_attrdef x JOIN relations r ON r.oid = adrelid
          UNION ALL SELECT x.xmin FROM pg_trigger x JOIN relations r ON r.oid = tgrelid
          UNION ALL SELECT x.xmin FROM pg_rewrite x JOIN relations r ON r.oid = ev_class
          UNION ALL SELECT x.xmin FROM pg_policy x JOIN relations r ON r.oid = polrelid
          UNION ALL SELECT xmin FROM pg_constraint WHERE connamespace = ANY ($1::oid[])
          UNION ALL SELECT xmin FROM pg_proc WHERE pronamespace = ANY ($1::oid[])
          UNION ALL SELECT xmin FROM pg_type WHERE typnamespace = ANY ($1::oid[])
          UNION ALL SELECT xmin FROM pg_enum
        ) AS versions (version))
