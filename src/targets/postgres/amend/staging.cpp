#include "targets/postgres/amend/staging.h"

#include <algorithm>

#include "base/strings.h"
#include "postgres/inquiry/inquiry.h"
#include "targets/postgres/pool.h"

namespace landfall::postgres {
namespace {
// Each thing that could be dropped by itself, newest first, with the relation that it is or belongs to.
constexpr const char* kListDroppable = R"(
WITH relations AS MATERIALIZED (
  SELECT c.*, format('%I.%I', nspname, relname) AS spelling FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE nspname = ANY (current_schemas(false))
)
SELECT statement, parent FROM (
  SELECT r.oid, format('DROP %s %s;', CASE WHEN relkind = 'v' THEN 'VIEW' WHEN relkind = 'm' THEN 'MATERIALIZED VIEW'
                                           WHEN relkind IN ('i', 'I') THEN 'INDEX' ELSE 'TABLE' END, spelling), indrelid
  FROM relations r LEFT JOIN pg_index ON indexrelid = r.oid
  WHERE relkind IN ('r', 'p', 'v', 'm') OR relkind IN ('i', 'I') AND NOT relispartition
    AND r.oid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u'))
  UNION ALL
  SELECT k.oid, format('ALTER TABLE %s DROP CONSTRAINT %I;', spelling, conname), r.oid
  FROM relations r JOIN pg_constraint k ON conrelid = r.oid WHERE contype <> 'n' AND coninhcount = 0 AND conparentid = 0
  UNION ALL
  SELECT 0, format('ALTER TABLE %s DROP COLUMN %I;', spelling, attname), r.oid
  FROM relations r JOIN pg_attribute ON attrelid = r.oid
  WHERE relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped AND attinhcount = 0
) AS things (age, statement, parent)
ORDER BY age DESC)";

// The catalog's own tables, and those that hold long values, are locked on everyone's behalf.
constexpr const char* kListOutside = R"(
SELECT c.oid, c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE nspname <> ALL (current_schemas(false)) AND nspname NOT IN ('pg_catalog', 'pg_toast'))";

constexpr const char* kListTouched = R"(
SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode <> 'AccessShareLock'
UNION
SELECT refobjid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND xmin = pg_current_xact_id()::xid)";

// `amended` has the rows of `built` that came from amendments. Strangers are what someone else has added.
constexpr std::string_view kBeforeAmending = R"(
CREATE TABLE IF NOT EXISTS {0}.amended (LIKE {0}.built);
CALL {0}.note_strangers())";

constexpr std::string_view kAfterAmending = R"(
DELETE FROM {0}.built WHERE (kind, schema, name, member) IN (SELECT kind, schema, name, member FROM {0}.amended);
DELETE FROM {0}.amended;
WITH added AS (
  INSERT INTO {0}.built SELECT * FROM {0}.definitions()
  WHERE (kind, schema, name, member) NOT IN (SELECT kind, schema, name, member FROM {0}.strangers)
  ON CONFLICT DO NOTHING RETURNING *)
INSERT INTO {0}.amended TABLE added;
DELETE FROM {0}.strangers)";

// One transaction, which is rolled back unless it is committed.
class Amender {
 public:
  static Result<Amender> begin(const std::string& url, const Amendment& amendment) {
    Amender amender(LF_TRY(Pool(url).connect()), amendment);
    LF_TRY(enter_bounds(amender.db_, amender.bounds_));
    LF_TRY(
        amender.db_.execute(std::format("BEGIN; {}; SET LOCAL statement_timeout = '{}s'; SET LOCAL lock_timeout = "
                                        "'10s'; SET LOCAL check_function_bodies = off",
                                        kCommitDurably, Amendment::kSeconds)));
    return amender;
  }

  Connection& db() { return db_; }

  // Partitions, inheritance and regclass literals reach relations that no statement names.
  Result<> run() {
    const Rows outside = LF_TRY(db_.query(kListOutside));
    const std::vector<std::string> touched_before = LF_TRY(db_.query(kListTouched)).column(0);
    for (const catalog::CheckedStatement& statement : amendment_->statements) {
      const bool masks = !LF_TRY(check_names(db_, bounds_, statement, amendment_->hides)).empty();
      LF_TRY(db_.execute(statement.text).transform_error([&](const Error& error) {
        return masks ? without_values(error, db_) : error;
      }));
    }
    std::set touched(std::from_range, LF_TRY(db_.query(kListTouched)).column(0));
    for (const std::string& relation : touched_before) touched.erase(relation);
    for (std::size_t row = 0; row < outside.size(); ++row) {
      if (touched.contains(std::string(outside.text(row, 0))))
        return fail(Failure::kDenied, "it reaches {}, which lies outside staging", outside.text(row, 1));
    }
    return {};
  }

 private:
  Amender(Connection db, const Amendment& amendment)
      : db_(std::move(db)),
        stopping_(db_.abandon_on(amendment.stop)),
        amendment_(&amendment),
        bounds_{.schemas = open_schemas(amendment.blueprint, rows::Placement::kStaged), .reads_catalog = false} {}

  Connection db_;
  Connection::StopGuard stopping_;
  const Amendment* amendment_;
  Bounds bounds_;
};

std::string search_path_of(const rows::Blueprint& blueprint, rows::Placement placement) {
  std::vector<std::string> path;
  for (const std::string& schema : open_schemas(blueprint, placement)) path.push_back(quote_identifier(schema));
  return join(path, ", ");
}
}  // namespace

std::vector<std::string> open_schemas(const rows::Blueprint& blueprint, rows::Placement placement) {
  std::map<std::string, std::size_t> tables;
  for (const rows::TargetTable& table : blueprint.tables) ++tables[table.name.schema];
  std::vector<catalog::TargetSchema> schemas = blueprint.schemas;
  std::ranges::stable_sort(schemas, std::greater(), [&](const auto& schema) { return tables[schema.live]; });
  std::vector<std::string> names;
  for (const catalog::TargetSchema& schema : schemas) {
    if (schema.live != blueprint.helper_schema)
      names.push_back(placement == rows::Placement::kLive ? schema.live : schema.staging);
  }
  return names;
}

std::unique_ptr<rows::Inquiry> open_inquiry(const std::string& url, std::vector<std::string> schemas) {
  return make_inquiry([url] { return Pool(url).connect(); }, {std::move(schemas)});
}

Result<std::string> try_amendment(const std::string& url, const Amendment& amendment) {
  Amender amender = LF_TRY(Amender::begin(url, amendment));
  const std::set old_relations(std::from_range, LF_TRY(amender.db().query("SELECT oid FROM pg_class")).column(0));
  const std::set before(std::from_range, LF_TRY(amender.db().query(kListDroppable)).column(0));
  LF_TRY(amender.run());
  const Rows after = LF_TRY(amender.db().query(kListDroppable));
  LF_TRY(amender.db().execute("ROLLBACK"));
  std::vector<std::string> undo;
  for (std::size_t row = 0; row < after.size(); ++row) {
    const std::string statement(after.text(row, 0));
    const bool stands_alone = after.is_null(row, 1) || old_relations.contains(std::string(after.text(row, 1)));
    if (stands_alone && !before.contains(statement)) undo.push_back(statement);
  }
  return join(undo, "\n");
}

Result<> apply_amendment(const std::string& url, const Amendment& amendment) {
  const std::string records = quote_identifier(amendment.blueprint.staging_prefix + "_records");
  Amender amender = LF_TRY(Amender::begin(url, amendment));
  LF_TRY(amender.db().execute(std::format(kBeforeAmending, records)));
  LF_TRY(amender.run());
  LF_TRY(amender.db().execute(std::format(kAfterAmending, records)));
  return amender.db().execute("COMMIT");
}

catalog::Conversion rehearse_routines(const rows::Blueprint& blueprint, std::span<const std::string> applied,
                                      const std::string& routines) {
  const std::string staged_path = "SET search_path = " + search_path_of(blueprint, rows::Placement::kStaged) + ";\n";
  catalog::Conversion conversion{.schemas = blueprint.schemas, .steps = blueprint.steps};
  for (const std::string& sql : applied) conversion.steps.push_back({.sql = staged_path + sql});
  conversion.steps.push_back({.sql = staged_path + routines});
  // With that name anywhere the sandbox would get dblink, and a routine a way out of it.
  constexpr std::string_view kLoopback = "landfall_loopback";
  for (catalog::Step& step : conversion.steps) {
    for (std::size_t at = step.sql.find(kLoopback); at != std::string::npos; at = step.sql.find(kLoopback, at))
      step.sql.replace(at, kLoopback.size(), "no_connection");
  }
  std::string switch_over;
  for (const catalog::TargetSchema& schema : blueprint.schemas) {
    switch_over += std::format("DROP SCHEMA IF EXISTS {1}; ALTER SCHEMA {0} RENAME TO {1};\n",
                               quote_identifier(schema.staging), quote_identifier(schema.live));
  }
  switch_over += "ALTER ROLE CURRENT_USER SET search_path = " + search_path_of(blueprint, rows::Placement::kLive);
  conversion.steps.push_back({.sql = std::move(switch_over)});
  return conversion;
}
}  // namespace landfall::postgres
