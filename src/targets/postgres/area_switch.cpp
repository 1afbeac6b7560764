// Sealing the area, switching it live and back, and dropping it. Work on each object goes in batches, since one
// transaction runs out of locks at a few thousand tables.
#include "base/strings.h"
#include "targets/postgres/area.h"

namespace landfall::postgres {
namespace {
constexpr std::size_t kTablesPerBatch = 50;
constexpr std::size_t kRoutinesPerBatch = 500;
// A waiting DDL statement holds up every later query on its table.
constexpr const char* kWaitBriefly = "SET LOCAL lock_timeout = '10s'";
// Bodies name schemas that do not exist yet, or no longer.
constexpr const char* kTrustBodies = "SET LOCAL check_function_bodies = off";

constexpr const char* kKeepStagedRoutines = R"(
INSERT INTO records.staged_routines
SELECT p.oid, pg_get_functiondef(p.oid), has_function_privilege('public', p.oid, 'EXECUTE')
FROM pg_proc p JOIN records.staging_schemas s ON s.oid = pronamespace
WHERE prokind IN ('f', 'p') AND prolang IN (SELECT oid FROM pg_language WHERE lanname <> 'internal')
ON CONFLICT DO NOTHING)";

constexpr const char* kNotePreparedDefinitions = "CALL records.note_prepared()";

// Each batch is one transaction, between `opening` and `closing`.
Result<> run_in_batches(Connection& db, std::span<const std::string> statements, std::size_t batch_size,
                        std::string_view opening, std::string_view closing = "") {
  for (std::size_t first = 0; first < statements.size(); first += batch_size) {
    const auto batch = statements.subspan(first, std::min(batch_size, statements.size() - first));
    LF_TRY(db.execute(std::format("{};\n{}\n;{}", opening, join(batch, "\n;"), closing)));
  }
  return {};
}
}  // namespace

Result<> Area::run_generated(Connection& db, const std::string& query) {
  return run_in_batches(db, LF_TRY(db.query(query)).column(0), kTablesPerBatch, kWaitBriefly);
}

Result<> Area::seal(const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  LF_TRY(restore_routines(*db));
  LF_TRY(run_in_batches(*db, LF_TRY(db->query(on_records("SELECT records.sealing_statements()"))).column(0),
                        kTablesPerBatch, ""));
  return db->execute(
      std::format("{}; {}", kCommitDurably, on_records("CALL records.set_seal(true); UPDATE records.run SET id = id")));
}

Result<> Area::check_fingerprint(Connection& db, const std::string& verified) const {
  if (LF_TRY(db.value(on_records("SELECT records.fingerprint()"))) == verified) return {};
  return fail(Failure::kDenied, "the target has changed since it was verified");
}

Result<> Area::prepare_routines(Connection& db, const std::string& verified) const {
  LF_TRY(db.execute(on_records("UPDATE records.run SET definitions_verified = split_part($1, ':', 2)"), {verified}));
  LF_TRY(db.execute(on_records(kKeepStagedRoutines)));
  std::vector<std::string> statements;
  for (const catalog::Step& step : blueprint_.steps) {
    if (!step.live_sql.empty()) statements.push_back(step.live_sql);
  }
  return run_in_batches(db, statements, kRoutinesPerBatch, kTrustBodies, on_records(kNotePreparedDefinitions));
}

// For roles that were created after the code was installed. Returns what still cannot be granted.
Result<std::vector<std::string>> Area::retry_grants(Connection& db) const {
  const Rows waiting =
      LF_TRY(db.query(on_records("SELECT number FROM records.steps WHERE status = $1 ORDER BY 1"),
                      {std::format("{}", std::to_underlying(rows::StepOutcome::Status::kLacksPrincipal))}));
  std::vector<std::string> notes;
  for (std::size_t row = 0; row < waiting.size(); ++row) {
    LF_TRY(db.execute("SAVEPOINT attempt"));
    const Result<> granted = db.execute(blueprint_.steps.at(waiting.integer(row, 0)).sql);
    LF_TRY(db.execute(granted ? "RELEASE attempt" : "ROLLBACK TO attempt; RELEASE attempt"));
    if (granted) continue;
    std::string note =
        std::format("some rights were not granted, since {}; once it does, run the workspace's grants.sql",
                    granted.error().message);
    if (!std::ranges::contains(notes, note)) notes.push_back(std::move(note));
  }
  return notes;
}

Result<std::vector<std::string>> Area::prepare_and_switch(const std::string& verified, const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  LF_TRY(check_fingerprint(*db, verified));
  LF_TRY(prepare_routines(*db, verified));
  std::vector<std::string> notes;
  LF_TRY(db->transaction([&]() -> Result<> {
    LF_TRY(db->execute(
        std::format("{}; {}; {}", kCommitDurably, kWaitBriefly, on_records("SELECT FROM records.run FOR UPDATE"))));
    LF_TRY(check_fingerprint(*db, verified));
    notes = LF_TRY(retry_grants(*db));
    notes.append_range(LF_TRY(db->query(on_records("SELECT records.go_live()"))).column(0));
    return {};
  }));
  return notes;
}

Result<> Area::restore_routines(Connection& db) const {
  const Rows kept =
      LF_TRY(db.query(on_records("SELECT definition FROM records.staged_routines JOIN pg_proc ON oid = routine")));
  LF_TRY(run_in_batches(db, kept.column(0), kRoutinesPerBatch, kTrustBodies));
  return db.execute(
      on_records("DELETE FROM records.staged_routines; UPDATE records.run SET definitions_prepared = NULL"));
}

Result<> Area::remove_seals(Connection& db) const {
  return run_generated(db, on_records("SELECT records.unsealing_statements()"));
}

Result<std::vector<std::string>> Area::go_live(const std::string& verified, const std::stop_token& stop) {
  Result<std::vector<std::string>> notes;
  if (LF_TRY(placement()) != rows::Placement::kLive) notes = prepare_and_switch(verified, stop);

  // Whatever happened, and even after a stop, leave one of the two sides working.
  const Lease db = LF_TRY(pool_.lease());
  if (LF_TRY(placement(*db)) != rows::Placement::kLive) {
    LF_TRY(restore_routines(*db));
    return notes;
  }
  std::vector<std::string> all_notes = notes.value_or({});
  if (const Result<> removed = remove_seals(*db); !removed) {
    all_notes.push_back(std::format("some tables keep the idle trigger landfall_seal until the run is discarded: {}",
                                    removed.error().message));
  }
  return all_notes;
}

Result<std::vector<std::string>> Area::additions() {
  return LF_TRY(LF_TRY(pool_.lease())->query(on_records("SELECT records.additions()"))).column(0);
}

Result<> Area::withdraw(const std::stop_token& stop) {
  if (LF_TRY(placement()) == rows::Placement::kLive) {
    const Lease db = LF_TRY(pool_.lease(stop));
    LF_TRY(db->execute(std::format("{}; {}; {}", kCommitDurably, kWaitBriefly, on_records("CALL records.withdraw()"))));
  }
  return seal({});
}

Result<> Area::discard(const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  if (LF_TRY(placement(*db)) == rows::Placement::kAbsent) return {};
  const Rows dependents = LF_TRY(db->query(on_records("SELECT records.outside_dependents() ORDER BY 1 LIMIT 10")));
  if (!dependents.empty()) {
    return with_hint(fail(Failure::kFailed, "cannot discard run {}: other objects depend on it: {}", blueprint_.run,
                          join(dependents.column(0), "; ")),
                     "Drop or change those first.");
  }
  LF_TRY(run_generated(*db, on_records("SELECT records.dropping_statements()")));
  LF_TRY(remove_seals(*db));
  return db->execute(std::format("{}; DROP SCHEMA {} CASCADE", kCommitDurably, quote_identifier(records_schema_)));
}
}  // namespace landfall::postgres
