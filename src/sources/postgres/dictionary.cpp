#include "sources/postgres/dictionary.h"

#include <ranges>

#include "base/strings.h"
#include "sources/postgres/column_types.h"
#include "sources/postgres/diagnostics.h"
#include "sources/postgres/objects.h"

namespace landfall::postgres_source {
namespace {
using catalog::ObjectKind;
using postgres::Rows;

// One that has run out and does not cycle gives a value beyond its limit.
constexpr std::string_view kNextValue = R"(
SELECT seqrelid, CASE WHEN NOT seqcycle OR next BETWEEN seqmin AND seqmax THEN next WHEN seqincrement > 0 THEN seqmin ELSE seqmax END,
       seqincrement, seqmin, seqmax, seqcycle
FROM ({}) AS positions (seqrelid, last_value, is_called) JOIN pg_sequence USING (seqrelid),
     LATERAL (SELECT last_value + is_called::int * seqincrement::numeric) AS following (next))";

class EstateReader {
 public:
  EstateReader(Snapshot& snapshot, catalog::NativeScript script) : snapshot_(snapshot), script_(std::move(script)) {
    estate_.left_out = snapshot.scope.left_out;
    for (const Scope::Table& table : snapshot.scope.tables) {
      tables_[table.oid].position = estate_.tables.size();
      estate_.tables.push_back({.name = table.name});
    }
    for (std::size_t i = 0; i < script_.objects.size(); ++i) {
      if (script_.objects[i].kind == ObjectKind::kTable) table_objects_[script_.objects[i].name] = i;
    }
  }

  Result<catalog::Estate> run(postgres::Connection& now, const sources::SourceSettings& settings) {
    LF_TRY(read_sequences(now));
    LF_TRY(read_columns(settings.portable_values));
    LF_TRY(read_keys());
    LF_TRY(refuse_large_objects(settings));
    for (const Scope::Sequence& sequence : snapshot_.scope.sequences) {
      // An identity's is a part of its table.
      if (script_.names.contains(sequence.name) && !identities_.contains(sequence.oid)) {
        estate_.sequences.push_back(sequences_.at(sequence.oid));
      }
    }
    // Their text is what shows that a definition has changed.
    for (const catalog::NativeObject& object : script_.objects) {
      catalog::StoredObject& stored = estate_.stored.emplace_back(object.kind, object.name);
      stored.origin.code.text = to_string(object.name);
      for (const catalog::NativeStatement& statement : object.statements)
        stored.origin.code.text += ";\n" + statement.sql;
    }
    estate_.native = std::make_shared<catalog::NativeScript>(std::move(script_));
    return std::move(estate_);
  }

 private:
  struct TableFacts {
    std::size_t position = 0;
    std::map<Oid, std::string> columns;  // by number
  };

  Result<> read_sequences(postgres::Connection& now) {
    // Each takes a lock until its statement ends.
    constexpr std::size_t kAtOnce = 100;
    for (const auto batch : std::views::chunk(snapshot_.scope.sequences, kAtOnce)) {
      std::vector<std::string> selects;
      for (const Scope::Sequence& sequence : batch) {
        selects.push_back(std::format("SELECT {}::oid, last_value, is_called FROM {}", sequence.oid, sequence.quoted));
        sequences_[sequence.oid].name = sequence.name;
      }
      const Rows rows = LF_TRY(now.query(std::format(kNextValue, join(selects, " UNION ALL "))));
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto text = [&](std::size_t column) { return std::string(rows.text(row, column)); };
        sequences_[rows.integer(row, 0)].settings = {text(1), text(2), text(3), text(4), rows.truth(row, 5)};
      }
    }
    return {};
  }

  Result<> read_columns(bool is_portable) {
    enum : std::uint8_t {
      kTable,
      kNumber,
      kName,
      kType,
      kModifier,
      kDeclared,
      kNotNull,
      kIdentity,
      kFormula,
      kCounter
    };
    const ColumnTypes types = LF_TRY(ColumnTypes::read(snapshot_.holder));
    const Rows rows = LF_TRY(query_scope(snapshot_, query_named("columns")));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto text = [&](std::size_t column) { return std::string(rows.text(row, column)); };
      TableFacts& facts = tables_.at(rows.integer(row, kTable));
      catalog::Table& table = estate_.tables[facts.position];
      catalog::NativeObject& object = script_.objects[table_objects_.at(table.name)];
      const auto describe = is_portable ? &ColumnTypes::describe_portably : &ColumnTypes::describe;
      ColumnType type = (types.*describe)(rows.integer(row, kType), rows.integer(row, kModifier), text(kDeclared));
      catalog::Column& column =
          table.columns.emplace_back(text(kName), std::move(type.type), rows.truth(row, kNotNull));
      facts.columns[rows.integer(row, kNumber)] = column.name;
      script_.column_types[table.name].push_back(std::move(type.choice));
      if (!rows.is_null(row, kFormula)) column.computed = catalog::Code{text(kFormula)};
      if (!type.can_move && !column.computed) {
        object.diagnostics.push_back(diagnose(kTypeCannotMove, {}, {}, {column.name, column.type.declared}));
      }
      const auto counter = sequences_.find(rows.integer(row, kCounter));
      if (counter == sequences_.end()) continue;
      const catalog::Sequence& sequence = counter->second;
      script_.counters[{table.name, column.name}] = sequence.name;
      if (text(kIdentity).empty()) continue;
      column.identity = {text(kIdentity) == "a", sequence.settings};
      identities_.insert(counter->first);
      script_.names.insert(sequence.name);
      object.statements.front().creates.push_back(
          {catalog::Creation::Kind::kSequence, {sequence.name.owner, sequence.name.name}});
    }
    return {};
  }

  [[nodiscard]] std::vector<std::string> columns_numbered(Oid table, std::string_view numbers) const {
    std::vector<std::string> names;
    for (const Oid number : numbers_in(numbers)) names.push_back(tables_.at(table).columns.at(number));
    return names;
  }

  // Only as far as verification needs them. The script builds them.
  Result<> read_keys() {
    const Rows rows = LF_TRY(query_scope(snapshot_, query_named("keys")));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Oid table = rows.integer(row, 0);
      catalog::Constraint key{
          .kind = rows.text(row, 2) == "p" ? catalog::ConstraintKind::kPrimaryKey : catalog::ConstraintKind::kUnique,
          .name = std::string(rows.text(row, 1)),
          .columns = columns_numbered(table, rows.text(row, 3)),
          .validated = rows.truth(row, 6)};
      if (const Oid parent = rows.integer(row, 4); parent != 0) {
        if (!tables_.contains(parent)) continue;
        key.kind = catalog::ConstraintKind::kForeignKey;
        key.parent = estate_.tables[tables_.at(parent).position].name;
        key.parent_columns = columns_numbered(parent, rows.text(row, 5));
      }
      estate_.tables[tables_.at(table).position].constraints.push_back(std::move(key));
    }
    return {};
  }

  // As a refused table they keep the gate shut, since they are data.
  Result<> refuse_large_objects(const sources::SourceSettings& settings) {
    const catalog::Name name{"pg_catalog", "pg_largeobject"};
    if (LF_TRY(snapshot_.holder.query("SELECT FROM pg_largeobject_metadata LIMIT 1")).empty()) return {};
    if (settings.takes_table && !settings.takes_table(name)) {
      estate_.left_out.push_back({ObjectKind::kTable, name, "it is not selected"});
    } else {
      script_.objects.push_back(
          {.kind = ObjectKind::kTable, .name = name, .diagnostics = {diagnose(kHasLargeObjects, {}, {})}});
    }
    return {};
  }

  Snapshot& snapshot_;
  catalog::NativeScript script_;
  catalog::Estate estate_{.dialect = catalog::Dialect::kPostgres};
  std::map<Oid, TableFacts> tables_;
  std::map<catalog::Name, std::size_t> table_objects_;
  std::map<Oid, catalog::Sequence> sequences_;
  std::set<Oid> identities_;
};
}  // namespace

Result<catalog::Estate> read_estate(Snapshot& snapshot, postgres::Connection& now,
                                    const sources::SourceSettings& settings) {
  return EstateReader(snapshot, LF_TRY(read_objects(snapshot))).run(now, settings);
}
}  // namespace landfall::postgres_source
