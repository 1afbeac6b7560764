// Trying the live estate out as the application's role.
#include "targets/postgres/area.h"

namespace landfall::postgres {
namespace {
// SET ROLE alone would keep the search path of our own session, and not give the one that the role logs in with.
constexpr const char* kLoginSearchPath = R"(
SELECT coalesce((SELECT substr(setting, 13) FROM pg_db_role_setting, unnest(setconfig) AS setting
                 WHERE setting LIKE 'search\_path=%' AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = $1))
                   AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
                 ORDER BY setrole DESC, setdatabase DESC LIMIT 1), '"$user", public'))";

// A view may take hours to give its first row, and a policy may need what only the application sets. So those are only
// planned, which checks their rights too.
constexpr const char* kReadableRelations = R"(
SELECT format('%I.%I', nspname, relname), CASE WHEN relkind = 'v' OR relrowsecurity THEN 0 ELSE 1 END
FROM records.switched JOIN pg_class c ON (class, object) = (c.tableoid, c.oid) JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition AND has_any_column_privilege($1::name, c.oid, 'SELECT')
ORDER BY 1)";

constexpr const char* kSequencesOutOfReach = R"(
SELECT DISTINCT format('role %I may insert into %s, but may not use its sequence %s', $1::name, adrelid::regclass, seqrelid::regclass)
FROM records.switched JOIN pg_sequence ON (class, object) = ('pg_class'::regclass, seqrelid)
JOIN pg_depend ON (refclassid, refobjid, classid) = (class, object, 'pg_attrdef'::regclass)
JOIN pg_attrdef d ON d.oid = objid
WHERE has_any_column_privilege($1::name, adrelid, 'INSERT')
  AND CASE WHEN seqincrement <> 0 THEN NOT has_sequence_privilege($1::name, seqrelid, 'USAGE, UPDATE') END)";

constexpr std::string_view kInsufficientPrivilege = "42501";

// Inside a block, a query can neither commit nor end the transaction.
constexpr const char* kRunInBlock = "DO $$BEGIN EXECUTE current_setting('landfall.query'); END$$";
}  // namespace

Result<rows::SmokeResult> Area::smoke_test(const rows::SmokeTest& test, const std::stop_token& stop) {
  Connection db = LF_TRY(pool_.connect());
  const Connection::StopGuard guard = db.abandon_on(stop);
  rows::SmokeResult result;
  const auto note = [&](std::string_view what, const Result<>& done) -> Result<> {
    ++result.checks;
    if (!done && (db.last_error().state.empty() || stop.stop_requested())) return done;
    if (!done) result.failures.push_back(std::format("{}: {}", what, db.last_error().message));
    return {};
  };
  const std::string role = test.role.empty() ? LF_TRY(db.value("SELECT current_user")) : test.role;
  const std::string become = std::format(
      "BEGIN; SET LOCAL statement_timeout = '60s'; SET LOCAL row_security = on; SELECT set_config('search_path', {}, "
      "true); SET LOCAL ROLE {};",
      quote_literal(LF_TRY(db.value(kLoginSearchPath, {role}))), quote_identifier(role));
  const auto attempt = [&](std::string_view what, const std::string& sql) {
    return note(what, db.execute(become + sql)).and_then([&] { return db.execute("ROLLBACK"); });
  };
  LF_TRY(attempt(std::format("could not act as role {}", role), ""));
  if (!result.failures.empty()) return result;

  const Rows relations = LF_TRY(db.query(on_records(kReadableRelations), {role}));
  for (std::size_t row = 0; row < relations.size(); ++row) {
    LF_TRY(attempt(std::format("role {} could not read {}", role, relations.text(row, 0)),
                   std::format("SELECT FROM {} LIMIT {}", relations.text(row, 0), relations.text(row, 1))));
  }
  for (std::size_t query = 0; query < test.queries.size(); ++query) {
    LF_TRY(attempt(std::format("smoke query {} failed", query + 1),
                   std::format("SET LOCAL landfall.query = {}; {}", quote_literal(test.queries[query]), kRunInBlock)));
  }
  const bool may_use_code =
      LF_TRY(db.value(on_records("SELECT bool_or(has_function_privilege($1::name, object, 'EXECUTE')) FROM "
                                 "records.switched WHERE class = 'pg_proc'::regclass"),
                      {role})) == "t";
  if (relations.empty() && !may_use_code && !test.role.empty())
    result.failures.push_back(std::format("role {} has no right on anything that went live", role));
  result.failures.append_range(LF_TRY(db.query(on_records(kSequencesOutOfReach), {role})).column(0));

  for (const rows::TargetSequence& sequence : blueprint_.sequences) {
    const std::string name = qualified_name(sequence.name);
    const auto check = [&]() -> Result<> {
      for (const std::string& overtaken : LF_TRY(overtaking_keys(db, sequence, rows::Placement::kLive))) {
        if (LF_TRY(
                db.query(std::format(
                             "SELECT FROM {} AND NOT (SELECT seqcycle FROM pg_sequence WHERE seqrelid = $1::regclass)",
                             overtaken),
                         {name}))
                .empty())
          continue;
        result.failures.push_back(std::format("sequence {} would give a key that is not past those in use", name));
        break;
      }
      return {};
    };
    // Forced row security hides keys even from their owner.
    const Result<> checked = check();
    if (checked || db.last_error().state != kInsufficientPrivilege)
      LF_TRY(note("could not check sequence " + name, checked));
  }
  return result;
}
}  // namespace landfall::postgres
