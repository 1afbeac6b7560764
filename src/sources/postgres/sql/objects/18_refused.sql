-- Whatever else a schema or the database holds.
SELECT class, object, 'other' AS kind, pg_describe_object(class, object, 0) COLLATE "C" AS name,
       'objects of its kind are not moved' AS refusal
FROM (
  SELECT classid, objid FROM pg_depend JOIN spaces s ON (refclassid, refobjid) = ('pg_namespace'::regclass, s.oid)
  WHERE classid <> ALL ('{pg_class, pg_type, pg_proc, pg_collation, pg_statistic_ext, pg_extension}'::regclass[])
  UNION SELECT class, oid FROM relations WHERE relkind = 'f'
  UNION SELECT tableoid, oid FROM pg_cast WHERE oid >= 16384
  UNION SELECT tableoid, oid FROM pg_default_acl
  UNION SELECT tableoid, oid FROM pg_event_trigger
  UNION SELECT tableoid, oid FROM pg_foreign_server
  UNION SELECT tableoid, oid FROM pg_publication WHERE pubname <> 'landfall'
) AS others (class, object)
WHERE (class, object) NOT IN (TABLE implied)
ORDER BY name
