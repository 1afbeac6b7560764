// Taking on a changed plan. The server's own cascades say what depends on what.
#include <algorithm>
#include <set>

#include "base/strings.h"
#include "targets/postgres/area.h"
#include "targets/postgres/catalog_entry.h"

namespace landfall::postgres {
namespace {
using Definitions = std::map<CatalogEntry, std::string>;
using Kind = catalog::Creation::Kind;

// An index that a key has taken over goes with the key.
constexpr const char* kDropRelation = R"(
SELECT coalesce((SELECT format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', conrelid::regclass, conname)
                 FROM pg_constraint WHERE conindid = c.oid AND contype IN ('p', 'u', 'x')),
                format('DROP %s %s CASCADE', type, identity))
FROM pg_class c, pg_identify_object(c.tableoid, c.oid, 0) WHERE c.oid = to_regclass($1))";

constexpr const char* kDropDefault = R"(
SELECT format('ALTER TABLE %s ALTER %I DROP DEFAULT', attrelid::regclass, attname) FROM pg_attribute
WHERE attrelid = to_regclass($1) AND attname = $2 AND atthasdef AND attgenerated = '')";

constexpr const char* kDropRoutines = R"(
SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc
WHERE pronamespace = to_regnamespace($1) AND proname = $2)";

// Their results are stored, and they may call a routine that changes, which the server does not know.
constexpr const char* kRoutinesBehindStoredValues = R"(
SELECT DISTINCT s.live, proname FROM pg_depend d
JOIN pg_proc p ON (refclassid, refobjid) = (p.tableoid, p.oid)
JOIN records.staging_schemas s ON s.oid = pronamespace AND NOT holds_helpers
LEFT JOIN pg_attrdef def ON (classid, objid) = (def.tableoid, def.oid)
LEFT JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
WHERE classid IN ('pg_class'::regclass, 'pg_constraint'::regclass) OR attgenerated <> '')";

// Constraints that a repair has suspended are missing, so their steps run again.
constexpr const char* kForgetWhatWasBuilt = R"(
DELETE FROM records.steps; DELETE FROM records.built; DELETE FROM records.suspended;
DELETE FROM records.tables; DELETE FROM records.schemas;)";

constexpr const char* kRenumberReceipts = R"(
WITH earlier AS (DELETE FROM records.receipts RETURNING *)
INSERT INTO records.receipts SELECT number, chunk, relation, rows
FROM earlier JOIN records.tables ON to_regclass(name) = relation;)";

Result<Definitions> read_definitions(Connection& db, const std::string& from) {
  const Rows rows = LF_TRY(db.query("SELECT kind, schema, name, member, definition FROM " + from));
  Definitions definitions;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto field = [&](std::size_t column) { return std::string(rows.text(row, column)); };
    definitions[{field(0), {field(1), field(2)}, field(3)}] = field(4);
  }
  return definitions;
}

bool creates(const catalog::Step& step, Kind kind) {
  return std::ranges::contains(step.creates, kind, &catalog::Creation::kind);
}

// For each step of `earlier`, the same one in `later`.
std::vector<std::optional<std::size_t>> match_steps(const rows::Blueprint& earlier, const rows::Blueprint& later) {
  std::multimap<std::pair<std::string_view, std::string_view>, std::size_t> unmatched;
  for (std::size_t step = 0; step < later.steps.size(); ++step)
    unmatched.insert({{later.steps[step].sql, later.steps[step].live_sql}, step});
  std::vector<std::optional<std::size_t>> matches;
  for (const catalog::Step& step : earlier.steps) {
    const auto [same, end] = unmatched.equal_range({step.sql, step.live_sql});
    matches.push_back(same == end ? std::nullopt : std::optional(same->second));
    if (same != end) unmatched.erase(same);
  }
  return matches;
}

// Undoes steps of the earlier plan, inside the caller's transaction.
class Demolition {
 public:
  Demolition(Connection& db, const rows::Blueprint& earlier, std::string definitions, std::set<std::size_t> done)
      : db_(db), earlier_(earlier), definitions_(std::move(definitions)), standing_(std::move(done)) {}

  [[nodiscard]] const std::set<std::size_t>& standing() const { return standing_; }
  [[nodiscard]] bool has_dropped_code() const { return has_dropped_code_; }

  Result<> undo(std::size_t number) {
    if (standing_.erase(number) == 0) return {};
    const catalog::Step& step = earlier_.steps[number];
    std::vector<catalog::Creation> creations = step.creates;
    std::ranges::stable_sort(creations, {}, &catalog::Creation::kind);  // a table takes its parts with it
    for (const catalog::Creation& creation : creations) LF_TRY(drop(creation));
    const auto is_whole = [](const catalog::Creation& it) {
      return it.kind != Kind::kIndex && it.kind != Kind::kConstraint;
    };
    if (step.object && std::ranges::any_of(creations, is_whole)) emptied_.insert(*step.object);
    if (step.object && creates(step, Kind::kTable)) razed_.insert(*step.object);
    return {};
  }

  Result<> drop(const catalog::Creation& creation) {
    const auto schema = std::ranges::find(earlier_.schemas, creation.object.schema, &catalog::TargetSchema::live);
    if (schema == earlier_.schemas.end()) return {};
    const std::string name = quote_identifier(schema->staging) + "." + quote_identifier(creation.object.name);
    const std::string member = quote_identifier(creation.member);
    switch (creation.kind) {
      case Kind::kDefault: return run_generated(kDropDefault, {name, creation.member});
      case Kind::kType: return db_.execute(std::format("DROP TYPE IF EXISTS {} CASCADE", name));
      case Kind::kTrigger: return db_.execute(std::format("DROP TRIGGER IF EXISTS {} ON {}", member, name));
      case Kind::kConstraint:
        return db_.execute(std::format("ALTER TABLE IF EXISTS {} DROP CONSTRAINT IF EXISTS {} CASCADE", name, member));
      case Kind::kRoutine:
        has_dropped_code_ = true;
        return run_generated(kDropRoutines, {quote_identifier(schema->staging), creation.object.name});
      default: return run_generated(kDropRelation, {name});
    }
  }

  // Undoes each step that has lost something, until none has. Returns what is left.
  Result<Definitions> follow_cascades(const Definitions& before, const Definitions& built) {
    while (true) {
      Definitions now = LF_TRY(read_definitions(db_, definitions_));
      std::set<catalog::TargetName> lost_columns;
      for (const Definitions* reference : {&before, &built}) {
        for (const auto& [entry, definition] : *reference) {
          if (entry.kind == "column" && !now.contains(entry)) lost_columns.insert(entry.object);
        }
      }
      const auto is_lost = [&](const catalog::Creation& creation) {
        const CatalogEntry entry = entry_for(creation);
        return !now.contains(entry) || (creation.kind == Kind::kRoutine && now.at(entry) != before.at(entry)) ||
               (creation.kind == Kind::kTable && lost_columns.contains(creation.object));
      };
      const std::set<std::size_t> candidates = standing_;
      for (const std::size_t number : candidates) {
        const catalog::Step& step = earlier_.steps[number];
        // A step that creates nothing, such as a comment, goes with its object. A table's rows are all or none.
        const std::set<std::size_t>& gone = step.creates.empty() ? emptied_ : razed_;
        if (std::ranges::any_of(step.creates, is_lost) || (step.object && gone.contains(*step.object)))
          LF_TRY(undo(number));
      }
      if (standing_.size() == candidates.size()) return now;
    }
  }

 private:
  Result<> run_generated(const char* query, const Connection::Parameters& parameters) {
    for (const std::string& statement : LF_TRY(db_.query(query, parameters)).column(0)) LF_TRY(db_.execute(statement));
    return {};
  }

  Connection& db_;
  const rows::Blueprint& earlier_;
  std::string definitions_;
  std::set<std::size_t> standing_;
  std::set<std::size_t> emptied_;  // objects, as is the next
  std::set<std::size_t> razed_;
  bool has_dropped_code_ = false;
};

// All definitions are noted afresh after a revision, which must not pass off another's change as this run's work.
Result<> check_untouched(const Definitions& left, const Definitions& before, const Definitions& built) {
  for (const auto& [entry, definition] : left) {
    const auto noted = built.find(entry);
    if (built.empty() || (noted != built.end() && before.contains(entry) && noted->second == before.at(entry)))
      continue;
    return with_hint(fail(Failure::kDenied, "{} \"{}\" in staging is not as this run built it", entry.kind,
                          entry.member.empty() ? entry.object.name : entry.object.name + "." + entry.member),
                     "Undo that change, or run `landfall discard` and migrate again.");
  }
  return {};
}
}  // namespace

Result<std::set<std::size_t>> Area::demolish(Connection& db, const rows::Blueprint& earlier) const {
  const Rows dependents = LF_TRY(db.query(on_records("SELECT records.outside_dependents() ORDER BY 1 LIMIT 10")));
  if (!dependents.empty()) {
    return with_hint(
        fail(Failure::kDenied, "other objects depend on what is staged: {}", join(dependents.column(0), "; ")),
        "Drop or change those first.");
  }
  std::set<std::size_t> done;
  const Rows steps = LF_TRY(db.query(on_records("SELECT number FROM records.steps WHERE status = 0")));
  for (std::size_t row = 0; row < steps.size(); ++row) done.insert(steps.integer(row, 0));
  const Definitions before = LF_TRY(read_definitions(db, on_records("records.definitions()")));
  const Definitions built = LF_TRY(read_definitions(db, on_records("records.built")));
  const Rows stored = LF_TRY(db.query(on_records(kRoutinesBehindStoredValues)));

  Demolition demolition(db, earlier, on_records("records.definitions()"), std::move(done));
  const std::vector<std::optional<std::size_t>> matches = match_steps(earlier, blueprint_);
  for (std::size_t step = matches.size(); step-- > 0;) {
    if (!matches[step]) LF_TRY(demolition.undo(step));
  }
  for (std::size_t row = 0; row < stored.size() && demolition.has_dropped_code(); ++row)
    LF_TRY(demolition.drop({Kind::kRoutine, {std::string(stored.text(row, 0)), std::string(stored.text(row, 1))}}));
  LF_TRY(check_untouched(LF_TRY(demolition.follow_cascades(before, built)), before, built));

  std::set<std::size_t> standing;
  for (const std::size_t step : demolition.standing()) {
    const catalog::Phase phase = earlier.steps[step].phase;
    const std::optional<std::size_t>& match = matches[step];
    if (match && phase != catalog::Phase::kGrant && phase != catalog::Phase::kRefresh) standing.insert(*match);
  }
  return standing;
}

Result<> Area::revise(const rows::Blueprint& earlier, const std::string& earlier_hash, const std::string& plan_hash,
                      const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  LF_TRY(restore_routines(*db));
  has_noted_definitions_ = std::nullopt;
  return db->transaction([&]() -> Result<> {
    const std::string hash = LF_TRY(db->value(on_records("SELECT plan_hash FROM records.run FOR UPDATE")));
    if (hash == plan_hash) return {};
    if (hash != earlier_hash) return fail(Failure::kDenied, "run {} began with another plan", blueprint_.run);
    const std::set<std::size_t> standing = LF_TRY(demolish(*db, earlier));

    std::string sql = std::format("{};{}\n", kCommitDurably, on_records(kForgetWhatWasBuilt));
    for (const std::size_t step : standing)
      sql += on_records(std::format("INSERT INTO records.steps VALUES ({}, 0, '');", step));
    const auto lacks = [](const rows::Blueprint& blueprint, const catalog::TargetSchema& schema) {
      return !std::ranges::contains(blueprint.schemas, schema.staging, &catalog::TargetSchema::staging);
    };
    for (const catalog::TargetSchema& schema : earlier.schemas) {
      if (lacks(blueprint_, schema)) sql += std::format("DROP SCHEMA {} CASCADE;", quote_identifier(schema.staging));
    }
    for (const catalog::TargetSchema& schema : blueprint_.schemas) {
      if (lacks(earlier, schema)) sql += std::format("CREATE SCHEMA {};", quote_identifier(schema.staging));
    }
    LF_TRY(db->execute(sql + contents_sql() + on_records(kRenumberReceipts)));
    return db->execute(on_records("UPDATE records.run SET plan_hash = $1"), {plan_hash});
  });
}
}  // namespace landfall::postgres
