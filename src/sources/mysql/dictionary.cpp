#include "sources/mysql/dictionary.h"

#include <mysqld_error.h>

#include <charconv>

#include "base/strings.h"
#include "sources/mysql/diagnostics.h"
#include "sources/mysql/table_definition.h"

namespace landfall::mysql {
namespace {
using catalog::ObjectKind;

template <class Number>
std::optional<Number> number_in(const std::string& text) {
  Number number = 0;
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() ? std::optional(number)
                                                                                           : std::nullopt;
}

// The dictionary shows only the tables and columns that the user has a right on, so a right on the whole database is
// needed to know that none is missing. Only with that does the server admit that a table does not exist.
Result<> check_privileges(Connection& db, const std::vector<std::string>& databases) {
  std::vector<std::string> grants;
  for (const std::string& database : databases) {
    const Result<> probe = db.execute(std::format("SELECT 1 FROM {}.`landfall probe` LIMIT 0", quote_name(database)));
    if (probe || db.last_error() == ER_NO_SUCH_TABLE || db.last_error() == ER_BAD_DB_ERROR) continue;
    if (db.last_error() != ER_TABLEACCESS_DENIED_ERROR && db.last_error() != ER_DBACCESS_DENIED_ERROR) return probe;
    const std::string user = LF_TRY(db.query("SELECT CURRENT_USER()")).at(0).at(0);
    grants.push_back(std::format("GRANT SELECT ON {}.* TO {}", quote_name(database), quote_account(user)));
  }
  if (grants.empty()) return {};
  return with_hint(fail(Failure::kFailed, "cannot read the whole source: missing privileges: {}", join(grants, "; ")),
                   "Rights on single tables are not enough, since the server hides the others.");
}

class DatabaseReader {
 public:
  DatabaseReader(Connection& db, const std::string& database, Dictionary& dictionary)
      : db_(db), database_(database), dictionary_(dictionary), estate_(dictionary.estate) {}

  Result<> run(const sources::SourceSettings& settings) {
    if (LF_TRY(ask("1", "SCHEMATA", "SCHEMA_NAME", "1")).empty()) {
      return fail(Failure::kBadInput, "the source has no database \"{}\"", database_);
    }
    LF_TRY(read_relations(settings));
    LF_TRY(read_columns());
    const std::string step = LF_TRY(db_.query("SELECT @@auto_increment_increment")).at(0).at(0);
    for (const auto& [name, position] : positions_) {
      catalog::Table& table = estate_.tables[position];
      dictionary_.tables[position].ignored_indexes =
          read_definition(LF_TRY(db_.query("SHOW CREATE TABLE " + quote_name(table.name))).at(0).at(1), step, table);
    }
    return read_code();
  }

 private:
  // The dictionary's own comparison may ignore case, where the server's databases differ by it.
  Result<Rows> ask(std::string_view columns, std::string_view view, std::string_view schema_column,
                   std::string_view order) {
    return db_.query(
        std::format("SELECT {0} FROM information_schema.{1} WHERE {2} = {3} AND CAST({2} AS BINARY) = {4} ORDER BY {5}",
                    columns, view, schema_column, quote_text(database_), quote_bytes(database_), order));
  }

  Result<> read_relations(const sources::SourceSettings& settings) {
    for (const std::vector<std::string>& row :
         LF_TRY(ask("TABLE_NAME, TABLE_TYPE, ENGINE, DATA_LENGTH, TABLE_ROWS, TABLE_COMMENT", "TABLES", "TABLE_SCHEMA",
                    "CAST(TABLE_NAME AS BINARY)"))) {
      const catalog::Name name{database_, row[0]};
      if (row[1] == "SEQUENCE") {
        LF_TRY(read_sequence(name));
      } else if (row[1] == "VIEW") {
        continue;
      } else if (settings.takes_table && !settings.takes_table(name)) {
        estate_.left_out.push_back({ObjectKind::kTable, name, "it is not selected"});
      } else {
        positions_[name.name] = estate_.tables.size();
        estate_.tables.push_back({.name = name, .comment = row[5]});
        dictionary_.tables.push_back({.engine = row[2],
                                      .bytes = number_in<std::uint64_t>(row[3]).value_or(0),
                                      .rows = number_in<std::uint64_t>(row[4]).value_or(0)});
        if (row[1] == "SYSTEM VERSIONED")
          estate_.tables.back().origin.diagnostics.push_back(diagnose(kKeepsHistory, {}, {}));
      }
    }
    return {};
  }

  // The values in the server's cache may have been handed out, so it goes on after them.
  Result<> read_sequence(const catalog::Name& name) {
    const std::vector<std::string> row =
        LF_TRY(
            db_.query("SELECT IF(cycle_option AND next_not_cached_value NOT BETWEEN minimum_value AND maximum_value, "
                      "IF(increment < 0, maximum_value, minimum_value), next_not_cached_value), "
                      "IF(increment = 0, @@auto_increment_increment, increment), minimum_value, maximum_value, "
                      "cycle_option FROM " +
                      quote_name(name)))
            .at(0);
    estate_.sequences.push_back({name, {row[0], row[1], row[2], row[3], row[4] != "0"}});
    return {};
  }

  Result<> read_columns() {
    for (const std::vector<std::string>& row :
         LF_TRY(ask("TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, "
                    "COALESCE(NUMERIC_SCALE, DATETIME_PRECISION), CHARACTER_SET_NAME, COLLATION_NAME, IS_NULLABLE, "
                    "COLUMN_COMMENT",
                    "COLUMNS", "TABLE_SCHEMA", "ORDINAL_POSITION"))) {
      const auto position = positions_.find(row[0]);
      if (position == positions_.end()) continue;
      ColumnPlan plan = plan_column(row[1], {row[2], row[3], number_in<int>(row[4]), number_in<int>(row[5]),
                                             number_in<int>(row[6]), row[7], row[8]});
      catalog::Table& table = estate_.tables[position->second];
      if (plan.type.kind == catalog::TypeKind::kLargeBinary && !row[2].ends_with("blob")) {
        table.origin.diagnostics.push_back(diagnose(kShapeAsBytes, {}, {}, {row[1], row[2]}));
      }
      table.columns.push_back(
          {.name = row[1], .type = std::move(plan.type), .not_null = row[9] == "NO", .comment = row[10]});
      dictionary_.tables[position->second].fetches.push_back(std::move(plan.fetch));
    }
    return {};
  }

  Result<> add_code(ObjectKind kind, const Result<Rows>& rows, std::string_view prefix = {}) {
    for (const std::vector<std::string>& row : LF_TRY(rows)) {
      estate_.stored.push_back({.kind = row.size() > 2 && row[2] == "PROCEDURE" ? ObjectKind::kProcedure : kind,
                                .name = {database_, std::string(prefix) + row[0]},
                                .origin = {{row[1]}}});
    }
    return {};
  }

  Result<> read_code() {
    LF_TRY(add_code(ObjectKind::kView, ask("TABLE_NAME, VIEW_DEFINITION", "VIEWS", "TABLE_SCHEMA", "1")));
    LF_TRY(add_code(ObjectKind::kFunction,
                    ask("ROUTINE_NAME, ROUTINE_DEFINITION, ROUTINE_TYPE", "ROUTINES", "ROUTINE_SCHEMA", "1, 3")));
    LF_TRY(add_code(ObjectKind::kTrigger, ask("TRIGGER_NAME, ACTION_STATEMENT", "TRIGGERS", "TRIGGER_SCHEMA", "1")));
    LF_TRY(add_code(ObjectKind::kOther, ask("EVENT_NAME, EVENT_DEFINITION", "EVENTS", "EVENT_SCHEMA", "1"), "event "));

    const Rows grants = LF_TRY(db_.query("SHOW GRANTS"));
    const bool sees_routines = db_.is_mariadb()
                                   ? db_.execute("SELECT 1 FROM mysql.proc LIMIT 0").has_value()
                                   : has_grant(grants, "SHOW_ROUTINE", false) || has_grant(grants, "SELECT", false);
    for (const auto& [what, is_seen] : {std::pair{"routines", sees_routines},
                                        {"triggers", has_grant(grants, "TRIGGER", true)},
                                        {"events", has_grant(grants, "EVENT", true)}}) {
      if (is_seen) continue;
      estate_.stored.push_back({.name = {database_, what}, .origin = {.diagnostics = {diagnose(kCannotList, {}, {})}}});
    }
    return {};
  }

  // On the whole server, or else on this database by its very name. A pattern or a role may give more than this finds.
  [[nodiscard]] bool has_grant(const Rows& grants, std::string_view privilege, bool database_will_do) const {
    return std::ranges::any_of(grants, [&](const std::vector<std::string>& row) {
      std::string line = row[0];
      std::erase(line, '\\');
      const std::size_t on = line.find(" ON ");
      if (on == std::string::npos || !line.starts_with("GRANT ")) return false;
      const std::string privileges = line.substr(0, on);
      const std::string subject = line.substr(on + 4);
      return (privileges.contains(privilege) || privileges.contains("ALL PRIVILEGES")) &&
             (subject.starts_with("*.* ") || (database_will_do && subject.starts_with(quote_name(database_) + ".* ")));
    });
  }

  Connection& db_;
  const std::string& database_;
  Dictionary& dictionary_;
  catalog::Estate& estate_;
  std::map<std::string, std::size_t> positions_;  // of its tables in the estate
};
}  // namespace

Result<Dictionary> read_dictionary(Connection& db, const std::vector<std::string>& databases,
                                   const sources::SourceSettings& settings) {
  LF_TRY(check_privileges(db, databases));
  Dictionary dictionary{{.dialect = catalog::Dialect::kMySql}};
  for (const std::string& database : databases) LF_TRY(DatabaseReader(db, database, dictionary).run(settings));
  return dictionary;
}
}  // namespace landfall::mysql
