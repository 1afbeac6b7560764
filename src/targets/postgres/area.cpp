// Making the area, and building in it.
#include "targets/postgres/area.h"

#include "base/embedded.h"
#include "base/strings.h"
#include "targets/postgres/obstacles.h"

namespace landfall {
std::span<const EmbeddedFile> postgres_record_scripts();
}

namespace landfall::postgres {
namespace {
using rows::StepOutcome;

constexpr std::string_view kDeadlock = "40P01";
constexpr std::string_view kCheckViolation = "23514";
constexpr std::string_view kUndefinedObject = "42704";

constexpr const char* kSequenceRange =
    "SELECT seqincrement, seqmin, seqmax FROM pg_sequence WHERE seqrelid = to_regclass($1)";

// A column's values as numbers. A sequence may also fill a text column.
std::string key_as_number(const rows::TargetColumn& column) {
  using enum catalog::Storage;
  std::string name = quote_identifier(column.target.name);
  if (std::ranges::contains(std::array{kInt16, kInt32, kInt64, kDecimal, kFloat32, kFloat64},
                            column.target.type.storage)) {
    return name;
  }
  return std::format("substring({}::text FROM '^ *(-?[0-9]{{1,30}}) *$')::numeric", name);
}
}  // namespace

Area::Area(Pool& pool, const rows::Blueprint& blueprint)
    : pool_(pool), blueprint_(blueprint), records_schema_(blueprint.staging_prefix + "_records") {
  for (const catalog::TargetSchema& schema : blueprint.schemas) staging_schemas_[schema.live] = schema.staging;
  for (std::size_t step = 0; step < blueprint.steps.size(); ++step) {
    if (blueprint.steps[step].phase == catalog::Phase::kRefresh) refresh_steps_.push_back(step);
  }
}

bool Area::is_fault_of_statement(std::string_view state) {
  return !state.empty() && !is_one_of(state.substr(0, 2), {"08", "40", "53", "57", "58", "XX"}) && state != "55P03";
}

Result<> Area::execute_despite_deadlocks(Connection& db, const std::string& sql) {
  Result<> done = db.execute(sql);
  while (!done && db.last_error().state == kDeadlock) done = db.execute(sql);
  return done;
}

std::string Area::qualified_name(const catalog::TargetName& name) {
  return quote_identifier(name.schema) + "." + quote_identifier(name.name);
}

std::string Area::staged_name(const catalog::TargetName& name) const {
  return qualified_name({staging_schemas_.at(name.schema), name.name});
}

std::string Area::on_records(std::string_view sql) const {
  constexpr std::string_view kMark = "records.";
  std::string text;
  for (std::size_t at = sql.find(kMark); at != std::string_view::npos; at = sql.find(kMark)) {
    text += std::format("{}{}.", sql.substr(0, at), quote_identifier(records_schema_));
    sql.remove_prefix(at + kMark.size());
  }
  return text += sql;
}

Result<rows::Placement> Area::placement(Connection& db) const {
  if (!LF_TRY(schema_exists(db, records_schema_))) return rows::Placement::kAbsent;
  // The lock waits out a switch whose client has died but whose commit is under way.
  const std::string placement = LF_TRY(db.value(on_records("SELECT placement FROM records.run FOR SHARE")));
  if (placement == "live") return rows::Placement::kLive;
  return placement == "staged" ? rows::Placement::kStaged : rows::Placement::kRolledBack;
}

Result<rows::Placement> Area::placement() { return placement(*LF_TRY(pool_.lease())); }

Result<> Area::create(const std::string& plan_hash) {
  const Lease db = LF_TRY(pool_.lease());
  // The lock waits out a killed process whose statement is still running.
  LF_TRY(
      db->execute(std::format("BEGIN; SELECT pg_advisory_xact_lock(1, hashtext({}))", quote_literal(records_schema_))));
  if (LF_TRY(schema_exists(*db, records_schema_))) {
    if (LF_TRY(db->value(on_records("COMMIT; SELECT plan_hash FROM records.run"))) == plan_hash) return {};
    return with_hint(fail(Failure::kFailed, "run {} began with another plan", blueprint_.run),
                     "The source or the settings have changed. Discard this run and start a new one.");
  }
  std::string sql = std::format("CREATE SCHEMA {0}; SET LOCAL search_path = {0};\n", quote_identifier(records_schema_));
  for (const EmbeddedFile& script : postgres_record_scripts()) sql += script.content;
  sql += std::format("INSERT INTO run (id, plan_hash) VALUES ({}, {});", quote_literal(blueprint_.run),
                     quote_literal(plan_hash));
  for (const catalog::TargetSchema& schema : blueprint_.schemas)
    sql += std::format("CREATE SCHEMA {};", quote_identifier(schema.staging));
  return db->execute(std::format("{} {} {}; COMMIT", sql, contents_sql(), kCommitDurably));
}

std::string Area::contents_sql() const {
  std::string sql;
  for (const catalog::TargetSchema& schema : blueprint_.schemas) {
    std::vector<std::string> users;
    for (const std::string& user : schema.users.value_or({})) users.push_back(quote_literal(user));
    sql +=
        std::format("INSERT INTO {} VALUES ({}, {}, {}, {});", on_records("records.schemas"),
                    quote_literal(schema.live), quote_literal(schema.staging), schema.live == blueprint_.helper_schema,
                    schema.users ? std::format("ARRAY[{}]::name[]", join(users, ", ")) : "NULL");
  }
  for (std::size_t i = 0; i < blueprint_.tables.size(); ++i) {
    sql += std::format("INSERT INTO {} VALUES ({}, {});", on_records("records.tables"), i,
                       quote_literal(staged_name(blueprint_.tables[i].name)));
  }
  return sql;
}

Result<bool> Area::has_noted_definitions(Connection& db) {
  if (!has_noted_definitions_.load())
    has_noted_definitions_ = !LF_TRY(db.query(on_records("SELECT FROM records.built LIMIT 1"))).empty();
  return *has_noted_definitions_.load();
}

Result<std::string> Area::find_offenders(Connection& db, const catalog::Step& step, const std::string& check) const {
  const auto creation = std::ranges::find(step.creates, check, &catalog::Creation::member);
  if (creation == step.creates.end()) return "";
  const auto table = std::ranges::find(blueprint_.tables, creation->object, &rows::TargetTable::name);
  if (table == blueprint_.tables.end()) return "";
  const std::string name = staged_name(table->name);

  // The server gives the condition only of a check that it has accepted, so it gets the table empty for a moment.
  LF_TRY(db.execute("BEGIN"));
  const Result<std::string> condition =
      db.value(std::format("TRUNCATE {0}; {1}\nSELECT pg_get_expr(conbin, conrelid) FROM pg_constraint "
                           "WHERE conrelid = {2}::regclass AND conname = {3}",
                           name, step.sql, quote_literal(name), quote_literal(check)));
  LF_TRY(db.execute("ROLLBACK"));

  std::vector<std::string> parts;
  for (const std::size_t column : table->key) {
    const rows::TargetColumn& part = table->columns[column];
    parts.push_back(
        std::format("{} || {}::text", quote_literal(part.source_name + "="), quote_identifier(part.target.name)));
  }
  if (parts.empty()) parts.push_back(std::format("left(ROW({}.*)::text, 200)", name));
  return db.value(
      std::format("SELECT string_agg(key, '; ') FROM (SELECT concat_ws(', ', {}) FROM {} WHERE NOT ({}) "
                  "LIMIT 5) AS offenders (key)",
                  join(parts, ", "), name, LF_TRY(condition)));
}

Result<StepOutcome> Area::run_step(std::size_t step, const std::stop_token& stop) {
  // If the step is done, or a killed process is about to finish it, this fails on the key.
  const auto recording = [&](const StepOutcome& outcome) {
    return std::format("DELETE FROM {0} WHERE number = {1} AND status <> 0; INSERT INTO {0} VALUES ({1}, {2}, {3});\n",
                       on_records("records.steps"), step, std::to_underlying(outcome.status),
                       quote_literal(outcome.reason));
  };
  const Lease db = LF_TRY(pool_.lease(stop));
  std::string sql = blueprint_.steps[step].sql;
  if (blueprint_.steps[step].phase != catalog::Phase::kRefresh && LF_TRY(has_noted_definitions(*db))) {
    sql = on_records("CALL records.note_strangers();\n") + sql + on_records("\n;CALL records.note_all_but_strangers()");
  }
  // One message is one transaction.
  const Result<> done = execute_despite_deadlocks(*db, recording({}) + sql);
  if (done) return StepOutcome{};
  if (!is_fault_of_statement(db->last_error().state)) return std::unexpected(done.error());
  if (LF_TRY(db->value(on_records("SELECT status FROM records.steps WHERE number = $1"), {std::to_string(step)})) ==
      "0")
    return StepOutcome{};

  const bool lacks_role =
      blueprint_.steps[step].phase == catalog::Phase::kGrant && db->last_error().state == kUndefinedObject;
  StepOutcome outcome{lacks_role ? StepOutcome::Status::kLacksPrincipal : StepOutcome::Status::kRejected,
                      done.error().message};
  if (const ServerError cause = db->last_error(); cause.state == kCheckViolation) {
    const Result<std::string> keys = find_offenders(*db, blueprint_.steps[step], cause.constraint);
    if (keys && !keys->empty()) outcome.reason += ": " + *keys;
  }
  LF_TRY(db->execute(recording(outcome)));
  return outcome;
}

Result<std::map<std::size_t, StepOutcome>> Area::step_outcomes() {
  const Rows steps =
      LF_TRY(LF_TRY(pool_.lease())->query(on_records("SELECT number, status, reason FROM records.steps")));
  std::map<std::size_t, StepOutcome> outcomes;
  for (std::size_t row = 0; row < steps.size(); ++row) {
    outcomes[steps.integer(row, 0)] = {static_cast<StepOutcome::Status>(steps.integer(row, 1)),
                                       std::string(steps.text(row, 2))};
  }
  return outcomes;
}

// Keys outside the sequence's range can never collide with it, and passing a key at its very end, such as a sentinel of
// 2147483647, would use it up.
Result<std::vector<std::string>> Area::overtaking_keys(Connection& db, const rows::TargetSequence& sequence,
                                                       rows::Placement placement) const {
  const auto name_of = [&](const catalog::TargetName& name) {
    return placement == rows::Placement::kLive ? qualified_name(name) : staged_name(name);
  };
  std::vector<std::string> clauses;
  const Rows settings = LF_TRY(db.query(kSequenceRange, {name_of(sequence.name)}));
  // Verification reports a sequence that is not there.
  if (settings.empty()) return clauses;
  const std::int64_t step = settings.integer(0, 0);
  for (const rows::TargetSequence::Key& key : sequence.keys) {
    const rows::TargetTable& table = blueprint_.tables[key.table];
    clauses.push_back(std::format(
        "(SELECT last_value + is_called::int * {0}::numeric, {0} FROM {1}) AS sequence (next, step), "
        "(SELECT {2}({3})::numeric FROM {4} WHERE {3} BETWEEN {5} AND {6} "
        "AND {3} + {0}::numeric BETWEEN {5} AND {6}) AS furthest (key) "
        "WHERE (key - next) * step >= 0",
        std::format("({})", step), name_of(sequence.name), step > 0 ? "max" : "min",
        key_as_number(table.columns[key.column]), name_of(table.name), settings.text(0, 1), settings.text(0, 2)));
  }
  return clauses;
}

// It advances by whole steps, to keep its residue.
Result<> Area::advance_sequence(std::size_t sequence, const std::stop_token& stop) {
  const rows::TargetSequence& planned = blueprint_.sequences[sequence];
  const Lease db = LF_TRY(pool_.lease(stop));
  for (const std::string& overtaken : LF_TRY(overtaking_keys(*db, planned, rows::Placement::kStaged))) {
    LF_TRY(db->execute("SELECT setval($1, (next + div(key - next, step) * step)::bigint) FROM " + overtaken,
                       {staged_name(planned.name)}));
  }
  return {};
}

Result<> Area::position_sequence(const catalog::TargetName& name, const std::string& next) {
  const std::string sequence = staged_name(name);
  const Lease db = LF_TRY(pool_.lease());
  if (LF_TRY(db->query(kSequenceRange, {sequence})).empty()) return {};
  return db->execute(std::format("SELECT setval(seqrelid, $2::numeric::bigint, false) FROM {}, pg_sequence "
                                 "WHERE seqrelid = $1::regclass AND $2::numeric BETWEEN seqmin AND seqmax "
                                 "AND (seqcycle OR ($2::numeric - last_value) * seqincrement > 0)",
                                 sequence),
                     {sequence, next});
}

Result<std::optional<std::string>> Area::key_out_of_reach(std::size_t sequence, const std::stop_token& stop) {
  const rows::TargetSequence& planned = blueprint_.sequences[sequence];
  const Lease db = LF_TRY(pool_.lease(stop));
  const Rows settings = LF_TRY(db->query(kSequenceRange, {staged_name(planned.name)}));
  if (settings.empty()) return std::nullopt;
  const bool rises = settings.integer(0, 0) > 0;
  for (const rows::TargetSequence::Key& key : planned.keys) {
    const rows::TargetTable& table = blueprint_.tables[key.table];
    const Rows beyond = LF_TRY(db->query(
        std::format("SELECT key FROM (SELECT {}({}) FROM {}) AS furthest (key) WHERE key + ({})::numeric {} {}",
                    rises ? "max" : "min", key_as_number(table.columns[key.column]), staged_name(table.name),
                    settings.text(0, 0), rises ? ">" : "<", settings.text(0, rises ? 2 : 1))));
    if (beyond.empty()) continue;
    return std::format("{}.{}={}", to_string(table.source_name), table.columns[key.column].source_name,
                       beyond.text(0, 0));
  }
  return std::nullopt;
}

Result<> Area::gather_statistics(std::size_t table, const std::stop_token& stop) {
  return LF_TRY(pool_.lease(stop))->execute("ANALYZE " + staged_name(blueprint_.tables[table].name));
}
}  // namespace landfall::postgres
