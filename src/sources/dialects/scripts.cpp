#include "sources/dialects/scripts.h"

#include "base/strings.h"
#include "postgres/connection.h"
#include "sources/dialects/literals.h"
#include "sources/oracle/dialect.h"

namespace landfall::dialects {
namespace {
using rows::ScriptTable;
using Tables = std::span<const ScriptTable>;

// What all four spell alike.
class StandardScript : public rows::ScriptDialect {
 public:
  explicit StandardScript(catalog::Dialect dialect) : dialect_(dialect) {}

  [[nodiscard]] Result<std::string> removal(const ScriptTable& table, Row row) const override {
    return statement(
        table, row,
        [&](const std::vector<std::string>& values) {
          if (!table.key.empty())
            return std::format("DELETE FROM {} WHERE {};\n", name(table.name), by_key(table, values));
          std::vector<std::string> tests;
          for (std::size_t i = 0; i < row.size(); ++i) {
            const ScriptTable::Column& column = table.columns[i];
            if (column.is_written)
              tests.push_back(row[i].is_null() ? name(column.name) + " IS NULL" : is_exactly(column, values[i]));
          }
          return remove_one(name(table.name), join(tests, separator(" AND")));
        },
        table.key);
  }

  [[nodiscard]] Result<std::string> update(const ScriptTable& table, Row row,
                                           std::span<const std::size_t> changed) const override {
    std::vector<std::size_t> used(std::from_range, changed);
    used.append_range(table.key);
    return statement(
        table, row,
        [&](const std::vector<std::string>& values) {
          std::vector<std::string> settings;
          for (const std::size_t column : changed)
            settings.push_back(std::format("{} = {}", name(table.columns[column].name), values[column]));
          return std::format("UPDATE {} SET {} WHERE {};\n", name(table.name), join(settings, separator(",")),
                             by_key(table, values));
        },
        used);
  }

  [[nodiscard]] Result<std::string> insertion(const ScriptTable& table, Row row) const override {
    return statement(table, row,
                     [&](const std::vector<std::string>& values) {
                       std::vector<std::string> columns;
                       std::vector<std::string> written;
                       for (std::size_t i = 0; i < row.size(); ++i) {
                         if (!table.columns[i].is_written) continue;
                         columns.push_back(name(table.columns[i].name));
                         written.push_back(values[i]);
                       }
                       return insert(table, join(columns, separator(",")), join(written, separator(",")));
                     },
                     {});
  }

 protected:
  using Spell = FunctionRef<std::string(const std::vector<std::string>&)>;

  [[nodiscard]] std::string name(const auto& name) const { return quoted_name(dialect_, name); }
  [[nodiscard]] static bool has_identity(const ScriptTable& table) {
    return std::ranges::any_of(table.columns, &ScriptTable::Column::is_identity);
  }
  [[nodiscard]] static bool is_text(const ScriptTable::Column& column) {
    using enum catalog::TypeKind;
    return std::ranges::contains(std::array{kText, kFixedText, kLargeText, kJson, kXml}, column.type.kind);
  }

  [[nodiscard]] virtual std::string separator(std::string_view mark) const { return std::format("{} ", mark); }
  // Whatever the column's collation ignores.
  [[nodiscard]] virtual std::string is_exactly(const ScriptTable::Column& column, const std::string& value) const = 0;
  [[nodiscard]] virtual std::string remove_one(const std::string& table, const std::string& condition) const = 0;
  [[nodiscard]] virtual std::string insert(const ScriptTable& table, const std::string& columns,
                                           const std::string& values) const {
    return std::format("INSERT INTO {} ({}) VALUES ({});\n", name(table.name), columns, values);
  }
  // `values` has the literal of each column that is used.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override changes them
  [[nodiscard]] virtual std::string assemble(const ScriptTable& /*table*/, Row /*row*/, std::vector<std::string> values,
                                             Spell spell) const {
    return spell(values);
  }

 private:
  // With no `used` columns, it uses all that are written.
  [[nodiscard]] Result<std::string> statement(const ScriptTable& table, Row row, Spell spell,
                                              std::span<const std::size_t> used) const {
    std::vector<std::string> values(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (used.empty() ? !table.columns[i].is_written : !std::ranges::contains(used, i)) continue;
      Result<std::string> literal = literal_of(dialect_, row[i], table.columns[i].type);
      if (!literal) return fail(Failure::kFailed, "column {}: {}", table.columns[i].name, literal.error().message);
      values[i] = *std::move(literal);
    }
    return assemble(table, row, std::move(values), spell);
  }

  [[nodiscard]] std::string by_key(const ScriptTable& table, const std::vector<std::string>& values) const {
    std::vector<std::string> tests;
    for (const std::size_t column : table.key)
      tests.push_back(std::format("{} = {}", name(table.columns[column].name), values[column]));
    return join(tests, " AND ");
  }

  catalog::Dialect dialect_;
};

class PsqlScript final : public StandardScript {
 public:
  PsqlScript() : StandardScript(catalog::Dialect::kPostgres) {}

  [[nodiscard]] rows::Recorder::Form form() const override { return rows::Recorder::Form::kText; }
  [[nodiscard]] std::string opening(Tables /*tables*/) const override {
    return R"(-- Run it in psql as a superuser, while the source is still frozen: psql -f FILE
\set ON_ERROR_STOP on
\set QUIET on
SET client_encoding = 'UTF8';
BEGIN READ WRITE;
-- What triggers and cascades did is among the changes, so they must not act again.
SET LOCAL session_replication_role = replica;
SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres'; SET LOCAL TimeZone = 'UTC';
SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL lc_monetary = 'C';
)";
  }
  [[nodiscard]] std::string count_check(const ScriptTable& table, std::uint64_t rows) const override {
    const std::string block =
        std::format("BEGIN IF (SELECT count(*) FROM {}) <> {} THEN RAISE '%', {}; END IF; END", name(table.name), rows,
                    postgres::quote_literal(to_string(table.name) + " would not have the rows that the target has"));
    return std::format("DO {};\n", postgres::quote_literal(block));
  }
  [[nodiscard]] std::string closing(Tables /*tables*/) const override {
    return "COMMIT;\nSET default_transaction_read_only = off;\n";
  }
  [[nodiscard]] std::string sequence_position(const catalog::Name& sequence, const std::string& next) const override {
    return std::format("SELECT setval({}, {}, false);\n", postgres::quote_literal(name(sequence)), next);
  }
  [[nodiscard]] std::string identity_position(const ScriptTable& table, const ScriptTable::Column& column,
                                              const std::string& next) const override {
    return std::format("SELECT setval(pg_get_serial_sequence({}, {}), {}, false);\n",
                       postgres::quote_literal(name(table.name)), postgres::quote_literal(column.name), next);
  }

 private:
  // Not every type has an equality.
  [[nodiscard]] std::string is_exactly(const ScriptTable::Column& column, const std::string& value) const override {
    return std::format("num_nulls({0}) = 0 AND concat({0}) COLLATE \"C\" = {1}", name(column.name), value);
  }
  [[nodiscard]] std::string remove_one(const std::string& table, const std::string& condition) const override {
    return std::format("DELETE FROM {0} WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM {0} WHERE {1} LIMIT 1);\n",
                       table, condition);
  }
  [[nodiscard]] std::string insert(const ScriptTable& table, const std::string& columns,
                                   const std::string& values) const override {
    return std::format("INSERT INTO {} ({}) {}VALUES ({});\n", name(table.name), columns,
                       has_identity(table) ? "OVERRIDING SYSTEM VALUE " : "", values);
  }
};

class MySqlScript final : public StandardScript {
 public:
  MySqlScript() : StandardScript(catalog::Dialect::kMySql) {}

  [[nodiscard]] std::string opening(Tables tables) const override {
    std::string text = R"(-- Run it as an administrator, while the source is still frozen: mariadb < FILE
-- A check that fails stops it with "Subquery returns more than 1 row", and nothing is committed.
SET NAMES utf8mb4, time_zone = '+00:00', foreign_key_checks = 0, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';
-- A trigger cannot be switched off, and would change what is written. Drop those of these tables for the time being.
)";
    for (const ScriptTable& table : tables) {
      text +=
          stop_if(std::format("EXISTS (SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = {} AND "
                              "EVENT_OBJECT_TABLE = {})",
                              text_literal(table.name.owner), text_literal(table.name.name)));
    }
    return text + "START TRANSACTION;\n";
  }
  [[nodiscard]] std::string count_check(const ScriptTable& table, std::uint64_t rows) const override {
    return stop_if(std::format("(SELECT COUNT(*) FROM {}) <> {}", name(table.name), rows));
  }
  [[nodiscard]] std::string closing(Tables /*tables*/) const override { return "COMMIT;\n"; }
  [[nodiscard]] std::string sequence_position(const catalog::Name& sequence, const std::string& next) const override {
    return std::format("ALTER SEQUENCE {} RESTART WITH {};\n", name(sequence), next);
  }
  [[nodiscard]] std::string identity_position(const ScriptTable& table, const ScriptTable::Column& /*column*/,
                                              const std::string& next) const override {
    return std::format("ALTER TABLE {} AUTO_INCREMENT = {};\n", name(table.name), next);
  }

 private:
  static std::string text_literal(const std::string& text) {
    return literal_of(catalog::Dialect::kMySql, rows::Value::text(text), {}).value_or("NULL");
  }
  static std::string stop_if(const std::string& condition) {
    return std::format("SET @checked = (SELECT 1 UNION SELECT 2 FROM DUAL WHERE {});\n", condition);
  }
  [[nodiscard]] std::string is_exactly(const ScriptTable::Column& column, const std::string& value) const override {
    if (!is_text(column)) return std::format("{} = {}", name(column.name), value);
    return std::format("CAST(CONVERT({} USING utf8mb4) AS BINARY) = CAST({} AS BINARY)", name(column.name), value);
  }
  [[nodiscard]] std::string remove_one(const std::string& table, const std::string& condition) const override {
    return std::format("DELETE FROM {} WHERE {} LIMIT 1;\n", table, condition);
  }
};

class SqlPlusScript final : public StandardScript {
 public:
  SqlPlusScript() : StandardScript(catalog::Dialect::kOracle) {}

  [[nodiscard]] std::string opening(Tables tables) const override {
    std::string text =
        R"(-- Run it in SQL*Plus as an administrator, after unfreeze.sql and before the application starts.
-- If it stops, no row is committed: run the statements that it has printed, which switch on what it switched off.
WHENEVER SQLERROR EXIT FAILURE ROLLBACK
SET DEFINE OFF FEEDBACK OFF LONG 100000000
VARIABLE restoring CLOB
)";
    for (const ScriptTable& table : tables) {
      text += std::format(kSwitchingOff, oracle::literal(table.name.name), owner_of(table));
      for (const ScriptTable::Column& column : table.columns) {
        if (!column.is_always_generated) continue;
        text += std::format("ALTER TABLE {} MODIFY ({} GENERATED BY DEFAULT AS IDENTITY);\n", name(table.name),
                            name(column.name));
      }
    }
    return text + "PRINT restoring\n";
  }
  [[nodiscard]] std::string count_check(const ScriptTable& table, std::uint64_t rows) const override {
    return std::format(
        "DECLARE\n  n NUMBER;\nBEGIN\n  SELECT COUNT(*) INTO n FROM {};\n  IF n <> {} THEN "
        "RAISE_APPLICATION_ERROR(-20000, {}); END IF;\nEND;\n/\n",
        name(table.name), rows,
        oracle::literal(to_string(table.name) + " would not have the rows that the target has"));
  }
  [[nodiscard]] std::string closing(Tables /*tables*/) const override {
    return "COMMIT;\nBEGIN\n  EXECUTE IMMEDIATE 'BEGIN NULL; ' || :restoring || ' END;';\nEND;\n/\n";
  }
  [[nodiscard]] std::string sequence_position(const catalog::Name& sequence, const std::string& next) const override {
    return std::format("ALTER SEQUENCE {} RESTART START WITH {};\n", name(sequence), next);
  }
  [[nodiscard]] std::string identity_position(const ScriptTable& table, const ScriptTable::Column& column,
                                              const std::string& next) const override {
    const std::string_view by_default = column.fills_null ? "BY DEFAULT ON NULL" : "BY DEFAULT";
    return std::format("ALTER TABLE {} MODIFY ({} GENERATED {} AS IDENTITY (START WITH {}));\n", name(table.name),
                       name(column.name), column.is_always_generated ? "ALWAYS" : by_default, next);
  }

 private:
  // The table's triggers, and the foreign keys from and to it.
  static constexpr std::string_view kSwitchingOff = R"(BEGIN
  FOR s IN (
    SELECT 'ALTER TRIGGER "' || owner || '"."' || trigger_name || '" ' AS head, 'ENABLE' AS state, '' AS tail
    FROM dba_triggers WHERE table_owner = {1} AND table_name = {0} AND status = 'ENABLED'
    UNION ALL
    SELECT 'ALTER TABLE "' || owner || '"."' || table_name || '" ',
      DECODE(validated, 'VALIDATED', 'ENABLE', 'ENABLE NOVALIDATE'), ' CONSTRAINT "' || constraint_name || '"'
    FROM dba_constraints WHERE constraint_type = 'R' AND status = 'ENABLED' AND (owner = {1} AND table_name = {0} OR
      (r_owner, r_constraint_name) IN (SELECT owner, constraint_name FROM dba_constraints WHERE owner = {1} AND table_name = {0}))
  ) LOOP
    :restoring := :restoring || 'EXECUTE IMMEDIATE ''' || REPLACE(s.head || s.state || s.tail, '''', '''''') || ''';' || CHR(10);
    EXECUTE IMMEDIATE s.head || 'DISABLE' || s.tail;
  END LOOP;
END;
/
)";

  static std::string owner_of(const ScriptTable& table) {
    return table.name.owner.empty() ? "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')" : oracle::literal(table.name.owner);
  }
  // SQL*Plus takes no long lines.
  [[nodiscard]] std::string separator(std::string_view mark) const override { return std::format("{}\n  ", mark); }
  [[nodiscard]] std::string is_exactly(const ScriptTable::Column& column, const std::string& value) const override {
    const bool is_lob = column.type.declared.ends_with("LOB");
    return is_lob ? std::format("DBMS_LOB.COMPARE({}, {}{})) = 0", name(column.name),
                                is_text(column) ? "(" : "TO_BLOB(", value)
                  : std::format("{} = {}", name(column.name), value);
  }
  [[nodiscard]] std::string remove_one(const std::string& table, const std::string& condition) const override {
    return std::format("DELETE FROM {} WHERE {} AND ROWNUM = 1;\n", table, condition);
  }
  // SQL has no literal for more than 2,000 bytes, so a block puts a longer BLOB together.
  [[nodiscard]] std::string assemble(const ScriptTable& table, Row row, std::vector<std::string> values,
                                     Spell spell) const override {
    constexpr std::size_t kPieceBytes = 1000;
    std::string declarations;
    std::string filling;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (values[i].empty() || row[i].is_null() || table.columns[i].type.kind != catalog::TypeKind::kLargeBinary ||
          row[i].bytes().size() <= kPieceBytes) {
        continue;
      }
      values[i] = std::format("landfall_lob_{}", i);
      declarations += std::format("  {} BLOB;\n", values[i]);
      filling += std::format("  DBMS_LOB.CREATETEMPORARY({}, TRUE, DBMS_LOB.CALL);\n", values[i]);
      for (std::size_t at = 0; at < row[i].bytes().size(); at += kPieceBytes) {
        const std::string_view piece = row[i].bytes().substr(at, kPieceBytes);
        filling += std::format("  DBMS_LOB.WRITEAPPEND({}, {}, HEXTORAW('{}'));\n", values[i], piece.size(),
                               to_string(rows::Value::binary(piece)));
      }
    }
    return declarations.empty()
               ? spell(values)
               : std::format("DECLARE\n{}BEGIN\n{}  {}END;\n/\n", declarations, filling, spell(values));
  }
};

class SqlCmdScript final : public StandardScript {
 public:
  SqlCmdScript() : StandardScript(catalog::Dialect::kSqlServer) {}

  // Only what is on is switched off, and in the transaction, so a failure leaves nothing to put back.
  [[nodiscard]] std::string opening(Tables tables) const override {
    std::string text =
        R"(-- Run it as the database's owner, after unfreeze.sql and before the application starts: sqlcmd -b -x -I -f 65001 -d DATABASE -i FILE
SET XACT_ABORT ON; SET NOCOUNT ON;
BEGIN TRANSACTION;
CREATE TABLE #written (id int);
)";
    for (const ScriptTable& table : tables)
      text += std::format("INSERT INTO #written VALUES (OBJECT_ID(N{}));\n", oracle::literal(name(table.name)));
    return text +
           R"(SELECT CONCAT('ALTER TABLE ', QUOTENAME(OBJECT_SCHEMA_NAME(parent)), '.', QUOTENAME(OBJECT_NAME(parent)), ' ') AS head,
  switch_off, switch_on, QUOTENAME(name) AS name
INTO #switched FROM (
  SELECT parent_id, 'DISABLE TRIGGER ', 'ENABLE TRIGGER ', name FROM sys.triggers WHERE is_disabled = 0 AND parent_id IN (SELECT id FROM #written)
  UNION ALL
  SELECT parent_object_id, 'NOCHECK CONSTRAINT ', IIF(is_not_trusted = 1, '', 'WITH CHECK ') + 'CHECK CONSTRAINT ', name FROM sys.foreign_keys
  WHERE is_disabled = 0 AND (parent_object_id IN (SELECT id FROM #written) OR referenced_object_id IN (SELECT id FROM #written))
) AS active (parent, switch_off, switch_on, name);
)" + run_switches("switch_off");
  }
  [[nodiscard]] std::string count_check(const ScriptTable& table, std::uint64_t rows) const override {
    return std::format("IF (SELECT COUNT_BIG(*) FROM {}) <> {} THROW 50000, N{}, 1;\nGO\n", name(table.name), rows,
                       oracle::literal(to_string(table.name) + " would not have the rows that the target has"));
  }
  [[nodiscard]] std::string closing(Tables /*tables*/) const override {
    return run_switches("switch_on") + "COMMIT;\nGO\n";
  }
  [[nodiscard]] std::string sequence_position(const catalog::Name& sequence, const std::string& next) const override {
    return std::format("ALTER SEQUENCE {} RESTART WITH {};\n", name(sequence), next);
  }
  [[nodiscard]] std::string identity_position(const ScriptTable& table, const ScriptTable::Column& /*column*/,
                                              const std::string& next) const override {
    return std::format(
        "DECLARE @last numeric(38) = {1} - IDENT_INCR(N{0});\nIF @last <> IDENT_CURRENT(N{0}) AND @last <> "
        "IDENT_SEED(N{0}) - IDENT_INCR(N{0}) DBCC CHECKIDENT (N{0}, RESEED, @last);\nGO\n",
        oracle::literal(name(table.name)), next);
  }

 private:
  static std::string run_switches(std::string_view column) {
    return std::format(
        "DECLARE @switches nvarchar(max) = (SELECT CONCAT(head, {}, name, ';') FROM #switched FOR XML PATH(''), TYPE)"
        ".value('.', 'nvarchar(max)');\nEXEC (@switches);\nGO\n",
        column);
  }
  [[nodiscard]] std::string is_exactly(const ScriptTable::Column& column, const std::string& value) const override {
    if (column.type.kind == catalog::TypeKind::kLargeBinary)
      return std::format("CONVERT(varbinary(max), {}) = {}", name(column.name), value);
    if (!is_text(column)) return std::format("{} = {}", name(column.name), value);
    return std::format("CONVERT(varbinary(max), CONVERT(nvarchar(max), {})) = CONVERT(varbinary(max), {})",
                       name(column.name), value);
  }
  [[nodiscard]] std::string remove_one(const std::string& table, const std::string& condition) const override {
    return std::format("DELETE TOP (1) FROM {} WHERE {};\n", table, condition);
  }
  [[nodiscard]] std::string insert(const ScriptTable& table, const std::string& columns,
                                   const std::string& values) const override {
    std::string plain = StandardScript::insert(table, columns, values);
    if (!has_identity(table)) return plain;
    return std::format("SET IDENTITY_INSERT {0} ON; {1}SET IDENTITY_INSERT {0} OFF;\n", name(table.name), plain);
  }
  // A batch is compiled whole, so each statement is one.
  [[nodiscard]] std::string assemble(const ScriptTable& /*table*/, Row /*row*/, std::vector<std::string> values,
                                     Spell spell) const override {
    return spell(values) + "GO\n";
  }
};
}  // namespace

std::unique_ptr<rows::ScriptDialect> script_dialect(catalog::Dialect dialect) {
  switch (dialect) {
    case catalog::Dialect::kPostgres: return std::make_unique<PsqlScript>();
    case catalog::Dialect::kMySql: return std::make_unique<MySqlScript>();
    case catalog::Dialect::kSqlServer: return std::make_unique<SqlCmdScript>();
    case catalog::Dialect::kOracle: break;
  }
  return std::make_unique<SqlPlusScript>();
}
}  // namespace landfall::dialects
