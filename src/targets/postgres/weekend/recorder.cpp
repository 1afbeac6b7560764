// A trigger keeps each row that goes and each that comes, as text. What is left when equal ones have cancelled out is
// the table's change since cutover, whatever the order of the transactions was.
#include "base/strings.h"
#include "postgres/copy_reader.h"
#include "targets/postgres/area.h"

namespace landfall::postgres {
namespace {
// Under these, a value's text reads back as the same value. {0} is what starts a setting, and {1} what ends one.
constexpr std::string_view kExactText =
    "{0} DateStyle = 'ISO'{1} {0} IntervalStyle = 'postgres'{1} {0} TimeZone = 'UTC'{1} {0} extra_float_digits = 3{1} "
    "{0} bytea_output = 'hex'{1} {0} lc_monetary = 'C'{1}";

constexpr std::string_view kRecordingObjects = R"(
CREATE TABLE IF NOT EXISTS records.changes (holder oid NOT NULL, weight smallint NOT NULL, image text COLLATE "C" NOT NULL);
CREATE INDEX IF NOT EXISTS changes_by_holder ON records.changes (holder);
CREATE TABLE IF NOT EXISTS records.recorded (number integer PRIMARY KEY, root oid NOT NULL, stamp text);

CREATE OR REPLACE FUNCTION records.recording_stamp(root oid) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(concat_ws(' ', member,
    (SELECT string_agg(oid || ':' || xmin, ',' ORDER BY oid) FROM pg_trigger WHERE tgrelid = member AND tgname LIKE 'landfall\_record%'),
    (SELECT string_agg(attname || ':' || atttypid, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = member)), ';' ORDER BY member)
  FROM records.table_tree(root) AS member
$$;

CREATE OR REPLACE FUNCTION records.record_change() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp {} AS $$
BEGIN
  IF TG_OP = 'INSERT' THEN
    INSERT INTO records.changes VALUES (TG_RELID, 1, NEW::text);
  ELSIF TG_OP = 'UPDATE' THEN
    INSERT INTO records.changes VALUES (TG_RELID, -1, OLD::text), (TG_RELID, 1, NEW::text);
  ELSIF TG_OP = 'DELETE' THEN
    INSERT INTO records.changes VALUES (TG_RELID, -1, OLD::text);
  ELSE
    EXECUTE format('INSERT INTO records.changes SELECT $1, -1, ROW(t.*)::text FROM ONLY %s t', TG_RELID::regclass) USING TG_RELID;
  END IF;
  RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION records.record_change() FROM PUBLIC)";

// A row trigger passes to the partitions, also to later ones. A TRUNCATE trigger does not.
constexpr const char* kRecordingStatements = R"(
SELECT format('CREATE OR REPLACE TRIGGER %2$s %3$s ON %1$s FOR EACH %4$s EXECUTE FUNCTION records.record_change(); '
              'ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %2$s', oid::regclass, name, event, scope)
FROM records.loaded_relations, LATERAL (VALUES
  (NOT relispartition, 'landfall_record', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW'),
  (relkind = 'r', 'landfall_record_truncate', 'BEFORE TRUNCATE', 'STATEMENT')) AS triggers (applies, name, event, scope)
WHERE applies)";
}  // namespace

Result<> Area::start_recording(const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  if (LF_TRY(placement(*db)) != rows::Placement::kStaged) return {};
  if (!LF_TRY(db->value(on_records("SELECT pg_get_functiondef('records.definitions'::regproc)")))
           .contains("landfall_record")) {
    return with_hint(
        fail(Failure::kFailed, "cannot record the changes of run {}, which an older landfall began", blueprint_.run),
        "Cut over without a way back, or discard the run and migrate again.");
  }
  LF_TRY(db->execute(on_records(std::format(kRecordingObjects, std::format(kExactText, "SET", "")))));
  LF_TRY(run_generated(*db, on_records(kRecordingStatements)));
  return db->execute(on_records(R"(
    TRUNCATE records.changes, records.recorded;
    INSERT INTO records.recorded SELECT number, name::regclass, records.recording_stamp(name::regclass) FROM records.tables)"));
}

Result<> Area::stop_recording(const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  if (LF_TRY(db->value(on_records("SELECT to_regproc('records.record_change')"))).empty()) return {};
  LF_TRY(
      run_generated(*db, on_records("SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger "
                                    "WHERE tgfoid = to_regproc('records.record_change') AND tgparentid = 0")));
  return db->execute(std::format("{}; {}", kCommitDurably,
                                 on_records("DROP FUNCTION records.record_change, records.recording_stamp; DROP TABLE "
                                            "records.changes, records.recorded")));
}

Result<std::vector<std::size_t>> Area::find_unrecorded() {
  const Rows found = LF_TRY(LF_TRY(pool_.lease())
                                ->query(on_records("SELECT number FROM records.recorded WHERE stamp IS DISTINCT FROM "
                                                   "records.recording_stamp(root) ORDER BY 1")));
  std::vector<std::size_t> tables;
  for (std::size_t row = 0; row < found.size(); ++row) tables.push_back(found.integer(row, 0));
  return tables;
}

Result<> Area::read_changes(std::size_t table, Form form, const std::stop_token& stop, rows::BatchSink sink) {
  rows::TargetTable format = blueprint_.tables[table];
  const Lease db = LF_TRY(pool_.lease(stop));
  const Rows holders =
      LF_TRY(db->query(on_records("SELECT member, member::regclass FROM records.table_tree($1) AS member "
                                  "WHERE EXISTS (SELECT FROM records.changes WHERE holder = member)"),
                       {staged_name(format.name)}));
  if (holders.empty()) return {};
  std::vector<std::string> columns;
  for (rows::TargetColumn& column : format.columns) {
    if (column.computed) continue;
    const std::string name = quote_identifier(column.target.name);
    columns.push_back(
        form == Form::kValues
            ? std::format("(parsed).{}", name)
            : std::format("CASE WHEN num_nulls((parsed).{0}) = 0 THEN concat((parsed).{0}) END AS {0}", name));
    if (form == Form::kText) column.target.type = {.sql = "text", .storage = catalog::Storage::kText};
  }
  // Partitions may order their columns differently. The address is how a row says which way it went.
  std::vector<std::string> parts;
  for (std::size_t row = 0; row < holders.size(); ++row) {
    parts.push_back(
        std::format("SELECT CASE WHEN weight < 0 THEN '(0,{})'::tid ELSE '(0,{})' END AS ctid, {} "
                    "FROM (SELECT image::{} AS parsed, sum(weight) AS weight FROM {} WHERE holder = {} GROUP BY image "
                    "HAVING sum(weight) <> 0 OFFSET 0) AS net, generate_series(1, abs(weight))",
                    kRemoved, kAdded, join(columns, ", "), holders.text(row, 1), on_records("records.changes"),
                    holders.text(row, 0)));
  }
  std::string order;
  for (const std::size_t column : row_key_of(format))
    order += std::format("changed.{}, ", quote_identifier(format.columns[column].target.name));
  LF_TRY(db->execute("BEGIN; " + std::format(kExactText, "SET LOCAL", ";")));
  LF_TRY(read_rows(*db,
                   std::format("SELECT {} FROM ({}) AS changed ORDER BY {}changed.ctid",
                               readable_columns(format, rows::Addresses::kWith), join(parts, " UNION ALL "), order),
                   format, rows::Addresses::kWith, sink));
  return db->execute("COMMIT");
}

Result<std::string> Area::next_value(const catalog::TargetName& sequence) {
  const std::string name = staged_name(sequence);
  const Lease db = LF_TRY(pool_.lease());
  if (LF_TRY(db->value("SELECT to_regclass($1)", {name})).empty()) return "";
  return db->value(
      std::format("SELECT CASE WHEN next BETWEEN seqmin AND seqmax THEN next WHEN seqcycle = (seqincrement > 0) "
                  "THEN seqmin ELSE seqmax END FROM {}, pg_sequence, "
                  "LATERAL (SELECT last_value + is_called::int * seqincrement::numeric) AS following (next) "
                  "WHERE seqrelid = $1::regclass",
                  name),
      {name});
}
}  // namespace landfall::postgres
