#include "postgres/inquiry/names.h"

#include <algorithm>

#include "base/strings.h"

namespace landfall::postgres {
namespace {
using catalog::Name;

constexpr int kDeepestViews = 32;

// The last two columns of a relation's row: whether the name fits several schemas, and a foreign table among its
// descendants.
constexpr const char* kPrepareChecks = R"(
SET plan_cache_mode = force_generic_plan;

PREPARE landfall_relation(text) AS
SELECT c.oid, nspname, relname, relkind, relispartition,
       (SELECT count(*) > 1 FROM pg_class other JOIN pg_namespace home ON home.oid = other.relnamespace
        WHERE other.relname = c.relname AND home.nspname = ANY (current_schemas(false))),
       relkind = 'f' OR relhassubclass AND EXISTS (
         WITH RECURSIVE tree (oid) AS (SELECT c.oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
         SELECT FROM tree JOIN pg_foreign_table ON ftrelid = tree.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1);

PREPARE landfall_columns(oid) AS
SELECT attname, attgenerated <> '' FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped;

PREPARE landfall_view_reads(oid) AS
SELECT DISTINCT refobjid::regclass::text, attname, ev_action::text LIKE '%:varattno 0 %'
FROM pg_rewrite w JOIN pg_depend ON (classid, objid, refclassid) = ('pg_rewrite'::regclass, w.oid, 'pg_class'::regclass)
LEFT JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
WHERE ev_class = $1 AND ev_type = '1' AND refobjid <> $1;

PREPARE landfall_view_calls(oid) AS
SELECT p.oid::regproc::text
FROM pg_rewrite, regexp_matches(ev_action::text, ':(?:func|opfunc|aggfno|winfno)id (\d+)', 'g') AS called
JOIN pg_proc p ON p.oid = called[1]::oid
WHERE ev_class = $1 AND ev_type = '1' AND provolatile = 'v'
  AND NOT (pronamespace = 'pg_catalog'::regnamespace AND proname IN ('random', 'clock_timestamp', 'gen_random_uuid'))
LIMIT 1;

PREPARE landfall_type(text) AS
SELECT nspname, typtype FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE t.oid = to_regtype($1);

PREPARE landfall_namesakes(name[], name[], name[]) AS
SELECT p.oid::regprocedure::text,
       CASE WHEN proname = ANY ($1) AND NOT is_stock THEN provolatile = 'i' AND lanname IN ('c', 'internal')
            WHEN proname = ANY ($2) THEN is_stock AND provolatile = 'i'
            ELSE is_stock AND provolatile <> 'v' END,
       takes_row AND proname <> 'count'
FROM pg_proc p JOIN pg_language l ON l.oid = prolang,
     LATERAL (SELECT pronamespace = 'pg_catalog'::regnamespace, pronargs > 0 AND pronargs - pronargdefaults <= 1)
       AS facts (is_stock, takes_one),
     LATERAL (SELECT takes_one AND proname = ANY ($3) AND EXISTS (
                SELECT FROM pg_type t WHERE t.oid IN (proargtypes[0], provariadic)
                  AND (typtype IN ('c', 'd') OR typname IN ('any', 'anyelement', 'anynonarray', 'anycompatible',
                                                            'anycompatiblenonarray', 'record')))) AS first (takes_row)
WHERE proname = ANY ($1 || $2 || $3) AND pg_function_is_visible(p.oid)
  AND (proname = ANY ($1) AND NOT is_stock OR takes_one AND proname = ANY ($2) OR takes_row);

PREPARE landfall_operators(name[]) AS
SELECT o.oid::regoperator::text FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode
WHERE o.oid >= 16384 AND oprname = ANY ($1 || ARRAY['=', '<>', '<', '<=', '>', '>=']::name[]) AND provolatile = 'v'
  AND pg_operator_is_visible(o.oid)
LIMIT 1)";

// Not the roles, settings, statistics, sessions, large objects or routines' bodies, which hold secrets or values.
bool holds_definitions(const Name& name) {
  if (name.owner == "information_schema") {
    return is_one_of(name.name, {"schemata", "tables", "columns", "views", "sequences", "parameters", "triggers",
                                 "table_constraints", "check_constraints", "referential_constraints",
                                 "key_column_usage", "constraint_column_usage"});
  }
  return name.owner == "pg_catalog" &&
         is_one_of(name.name, {"pg_namespace", "pg_class",  "pg_attribute",   "pg_attrdef",   "pg_type",
                               "pg_enum",      "pg_index",  "pg_constraint",  "pg_inherits",  "pg_partitioned_table",
                               "pg_trigger",   "pg_depend", "pg_description", "pg_collation", "pg_sequence",
                               "pg_tables",    "pg_views",  "pg_matviews",    "pg_indexes",   "pg_sequences"});
}

std::string spelling_of(const Name& name) {
  return (name.owner.empty() ? "" : quote_identifier(name.owner) + ".") + quote_identifier(name.name);
}

std::string name_array(const std::set<std::string>& names) {
  std::vector<std::string> literals;
  for (const std::string& name : names) literals.push_back(quote_literal(name));
  return std::format("ARRAY[{}]::name[]", join(literals, ", "));
}

class NameCheck {
 public:
  NameCheck(Connection& db, const Bounds& bounds, const catalog::Hides& hides)
      : db_(db), bounds_(bounds), hides_(hides) {}

  Result<std::set<std::string>> run(catalog::CheckedStatement statement) {
    std::set<std::string> hidden;
    for (const Name& relation : statement.relations) {
      const Rows found = LF_TRY(look_up("relation", spelling_of(relation)));
      if (found.empty()) continue;
      if (relation.owner.empty() && found.truth(0, 5))
        return fail(Failure::kDenied, "several schemas have \"{}\"; name one", relation.name);
      if (bounds_.reads_catalog && holds_definitions(name_of(found))) continue;
      LF_TRY(check_place(found));
      hidden.insert_range(LF_TRY(hidden_columns(found, 0)));
    }
    for (const std::string& sequence : statement.sequences) {
      const Rows found = LF_TRY(look_up("relation", sequence));
      if (found.empty()) return fail(Failure::kDenied, "there is no sequence \"{}\" in staging", sequence);
      LF_TRY(check_place(found));
    }
    for (const Name& type : statement.types) LF_TRY(check_type(type));
    statement.uses_whole_rows |= LF_TRY(check_namesakes(statement));
    LF_TRY(check_operators(statement));
    LF_TRY(statement.check_use_of(hidden));
    return hidden;
  }

 private:
  Result<Rows> look_up(std::string_view what, std::string_view key) {
    return db_.query(std::format("EXECUTE landfall_{}({})", what, quote_literal(key)));
  }

  static Name name_of(const Rows& relation) {
    return {std::string(relation.text(0, 1)), std::string(relation.text(0, 2))};
  }

  Result<> check_place(const Rows& relation) const {
    const Name name = name_of(relation);
    const bool is_table = is_one_of(relation.text(0, 3), {"r", "p"});
    if (std::ranges::contains(bounds_.schemas, name.owner) && (!is_table || !bounds_.takes || bounds_.takes(name)))
      return {};
    return with_hint(fail(Failure::kDenied, "\"{}\" lies outside this migration", to_string(name)),
                     std::format("Its schemas are: {:.500}.", join(bounds_.schemas, ", ")));
  }

  // A column that is worked out from a hidden one is hidden too, and so is all of a view that reads one.
  Result<std::set<std::string>> hidden_columns(const Rows& relation, int depth) {
    const std::string oid(relation.text(0, 0));
    if (const auto known = known_.find(oid); known != known_.end()) return known->second;
    const Name name = name_of(relation);
    if (relation.truth(0, 6)) return fail(Failure::kDenied, "\"{}\" reads a foreign table", to_string(name));
    if (depth > kDeepestViews) return fail(Failure::kDenied, "views are nested too deeply");
    const bool is_view = is_one_of(relation.text(0, 3), {"v", "m"});
    const bool hides_all = is_view && LF_TRY(view_reads_hidden(relation, depth));
    const Rows columns = LF_TRY(look_up("columns", oid));
    std::set<std::string> hidden;
    for (const std::string& column : columns.column(0)) {
      if (hides_all || hides_(relation.truth(0, 4) ? Name() : name, column)) hidden.insert(column);
    }
    for (std::size_t row = 0; row < columns.size() && !hidden.empty(); ++row) {
      if (columns.truth(row, 1)) hidden.emplace(columns.text(row, 0));
    }
    return known_[oid] = std::move(hidden);
  }

  Result<bool> view_reads_hidden(const Rows& view, int depth) {
    const Rows calls = LF_TRY(look_up("view_calls", view.text(0, 0)));
    if (!calls.empty() && view.text(0, 3) == "v") {
      return fail(Failure::kDenied, "view \"{}\" calls {}, which may write", to_string(name_of(view)),
                  calls.text(0, 0));
    }
    bool reads_hidden = false;
    const Rows reads = LF_TRY(look_up("view_reads", view.text(0, 0)));
    for (std::size_t row = 0; row < reads.size(); ++row) {
      const Rows relation = LF_TRY(look_up("relation", reads.text(row, 0)));
      if (relation.empty()) return fail(Failure::kDenied, "{} has just been dropped", reads.text(row, 0));
      const std::set<std::string> hidden = LF_TRY(hidden_columns(relation, depth + 1));
      reads_hidden |= reads.truth(row, 2) ? !hidden.empty() : hidden.contains(std::string(reads.text(row, 1)));
    }
    return reads_hidden;
  }

  // A domain's checks may call anything.
  Result<> check_type(const Name& type) {
    const Rows found = LF_TRY(look_up("type", spelling_of(type)));
    if (found.empty() || found.text(0, 0) == "pg_catalog") return {};
    if (found.text(0, 1) != "d" && std::ranges::contains(bounds_.schemas, found.text(0, 0))) return {};
    return fail(Failure::kDenied, "type \"{}.{}\" is a domain, or lies outside this migration", found.text(0, 0),
                type.name);
  }

  // Returns whether a field may be a function of a whole row.
  Result<bool> check_namesakes(const catalog::CheckedStatement& statement) {
    if (statement.functions.empty() && statement.value_fields.empty() && statement.row_fields.empty()) return false;
    const Rows found =
        LF_TRY(db_.query(std::format("EXECUTE landfall_namesakes({}, {}, {})", name_array(statement.functions),
                                     name_array(statement.value_fields), name_array(statement.row_fields))));
    bool takes_rows = false;
    for (std::size_t row = 0; row < found.size(); ++row) {
      takes_rows |= found.truth(row, 2);
      if (found.truth(row, 1)) continue;
      return with_hint(fail(Failure::kDenied, "it could call {}, which is not on the allow-list", found.text(row, 0)),
                       "Write pg_catalog before a function of PostgreSQL's own, or leave a column's qualifier out.");
    }
    return takes_rows;
  }

  // IN, CASE, ORDER BY and USING compare without naming an operator, so those are always looked at.
  Result<> check_operators(const catalog::CheckedStatement& statement) {
    if (statement.operators.empty() && statement.relations.empty()) return {};
    const Rows found =
        LF_TRY(db_.query(std::format("EXECUTE landfall_operators({})", name_array(statement.operators))));
    if (found.empty()) return {};
    return fail(Failure::kDenied, "it could call the operator {}, which may write", found.text(0, 0));
  }

  Connection& db_;
  const Bounds& bounds_;
  const catalog::Hides& hides_;
  std::map<std::string, std::set<std::string>> known_;  // hidden columns, by their relation's oid
};
}  // namespace

Result<> enter_bounds(Connection& db, const Bounds& bounds) {
  std::vector<std::string> path;
  for (const std::string& schema : bounds.schemas) path.push_back(quote_identifier(schema));
  path.emplace_back("pg_temp");
  // The guard's parser takes a backslash as itself. pg_catalog comes first, since it is not named.
  return db.execute(
      std::format("SET standard_conforming_strings = on; SET search_path = {}; {}", join(path, ", "), kPrepareChecks));
}

Result<std::set<std::string>> check_names(Connection& db, const Bounds& bounds,
                                          const catalog::CheckedStatement& statement, const catalog::Hides& hides) {
  return NameCheck(db, bounds, hides).run(statement);
}

// Almost any error can be made to quote a value, as a cast to regclass does, so only those that cannot are kept.
Error without_values(Error error, const Connection& db) {
  const ServerError& cause = db.last_error();
  if (cause.state.empty() || error.passing) return error;
  const bool names_only_objects =
      cause.state.starts_with("23") || is_one_of(cause.state, {"2BP01", "42701", "42703", "42710", "42803", "42804",
                                                               "42830", "42P07", "42P16", "42P17", "55P03", "57014"});
  if (names_only_objects) return {error.failure, cause.message};
  return {error.failure,
          std::format("it failed with SQLSTATE {}; the message could quote a masked value", cause.state)};
}
}  // namespace landfall::postgres
