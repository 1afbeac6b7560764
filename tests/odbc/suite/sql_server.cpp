#include "odbc/suite/sql_server.h"

#include "base/strings.h"

namespace landfall::test {
namespace {
// A principal's id is its name here.
constexpr const char* kSqlServerCatalog = R"(
CREATE TABLE sys_databases AS SELECT 'shop' AS name, 0 AS is_read_only, 1 AS snapshot_isolation_state,
  NULL AS source_database_id, '2026-01-01 00:00:00.000' AS create_date, 5 AS database_id;
CREATE TABLE sys_database_recovery_status AS SELECT 5 AS database_id, '6F9619FF-8B86-D011-B42D-00C04FC964FF' AS recovery_fork_guid;
CREATE TABLE sys_change_tracking_tables (object_id, begin_version, min_valid_version);
CREATE TABLE tracking (version);
CREATE TABLE sys_schemas (schema_id INTEGER, name); INSERT INTO sys_schemas VALUES (1, 'dbo');
CREATE TABLE sys_objects (object_id INTEGER, name, type, type_desc, schema_id INTEGER DEFAULT 1, is_ms_shipped DEFAULT 0, parent_object_id DEFAULT 0,
  modify_date DEFAULT '2026-01-01 00:00:00.000');
CREATE VIEW sys_tables AS SELECT *, 0 AS temporal_type, 0 AS is_external FROM sys_objects WHERE type = 'U';
CREATE VIEW sys_partitions AS SELECT object_id, object_id AS partition_id, 1 AS index_id, 1 AS partition_number, 0 AS rows FROM sys_tables;
CREATE VIEW sys_allocation_units AS SELECT object_id AS container_id, 8 AS used_pages FROM sys_tables;
CREATE TABLE sys_columns (object_id INTEGER, column_id INTEGER, name, user_type_id, max_length, precision, scale, collation_name,
  is_nullable DEFAULT 1, is_hidden DEFAULT 0, is_masked DEFAULT 0, system_type_id, default_object_id, encryption_type);
CREATE VIEW sys_types AS SELECT DISTINCT user_type_id, user_type_id AS name, 0 AS is_user_defined, 0 AS is_assembly_type FROM sys_columns;
CREATE TABLE sys_default_constraints (object_id, definition);
CREATE TABLE sys_computed_columns (object_id, column_id, definition);
CREATE TABLE sys_identity_columns (object_id, column_id, seed_value, increment_value, last_value);
CREATE TABLE sys_indexes (object_id, index_id, name, type_desc, is_unique, is_primary_key, filter_definition,
  is_unique_constraint DEFAULT 0, is_disabled DEFAULT 0, ignore_dup_key DEFAULT 0, is_hypothetical DEFAULT 0);
CREATE TABLE sys_index_columns (object_id, index_id, index_column_id, column_id, key_ordinal, is_descending_key, is_included_column);
CREATE TABLE sys_foreign_keys (object_id, parent_object_id, referenced_object_id, name, delete_referential_action,
  update_referential_action, is_disabled, is_not_trusted);
CREATE TABLE sys_foreign_key_columns (constraint_object_id, constraint_column_id, parent_object_id, parent_column_id,
  referenced_object_id, referenced_column_id);
CREATE TABLE sys_check_constraints (object_id, parent_object_id, name, definition, is_disabled, is_not_trusted);
CREATE TABLE sys_extended_properties (class, major_id, minor_id, name, value);
CREATE TABLE sys_security_policies (object_id, name, schema_id, is_enabled);
CREATE TABLE sys_security_predicates (object_id, target_object_id, predicate_type);
CREATE TABLE sys_sequences (object_id, schema_id, name, current_value, increment, minimum_value, maximum_value, is_cycling);
CREATE TABLE sys_sql_modules (object_id, definition);
CREATE TABLE sys_triggers (object_id, name, type_desc, parent_class);
CREATE TABLE sys_database_permissions (class, major_id, minor_id, state, permission_name, grantee_principal_id);
CREATE TABLE sys_database_role_members (role_principal_id, member_principal_id))";
}  // namespace

SqlServer::SqlServer() : Server("sqlserver://{}@stand-in:1433/shop") { run(kSqlServerCatalog); }

void SqlServer::create_table(const std::string& name, const std::vector<Column>& columns) {
  const std::string id = std::to_string(++tables_);
  run("INSERT INTO sys_objects (object_id, name, type, type_desc) VALUES (?, ?, 'U', 'USER_TABLE')", {id, name});
  std::vector<std::string> stored;
  for (const Column& column : columns) {
    stored.push_back(std::format("\"{}\" {}", column.name, column.type == "int" ? "INTEGER" : ""));
    const bool is_text = column.type.ends_with("char") || column.type.ends_with("text");
    run(std::format("INSERT INTO sys_columns (object_id, column_id, name, user_type_id, max_length, precision, scale, "
                    "collation_name) "
                    "VALUES (?, {}, ?, ?, {}, {}, {}, {})",
                    stored.size(), column.max_length, column.precision, column.scale,
                    is_text ? "'SQL_Latin1_General_CP1_CI_AS'" : "NULL"),
        {id, column.name, column.type});
  }
  run(std::format(R"(CREATE TABLE "dbo.{}" ({}))", name, join(stored, ", ")));
}

void SqlServer::add_shop() {
  create_table("Customers", {{"Id", "int", 4, 10}, {"Name", "nvarchar", 40}});
  create_table("Orders", {{"Customer", "int", 4, 10}, {"Total", "money", 8, 19, 4}});
  for (int i = 1; i <= 9; ++i) insert("Customers", {std::to_string(i), i == 1 ? "" : std::format("Zoë {}", i)});
  for (int i = 0; i < 30; ++i)
    insert("Orders", {i % 10 == 0 ? stand_in::Value() : std::to_string(i % 10), std::format("${}.0001", i)});
  run(R"(
    UPDATE sys_columns SET is_nullable = 0 WHERE name = 'Id';
    INSERT INTO sys_identity_columns VALUES (1, 1, 1, 1, 11);
    UPDATE sys_columns SET default_object_id = 20 WHERE name = 'Total';
    INSERT INTO sys_default_constraints VALUES (20, '((0))');
    INSERT INTO sys_indexes (object_id, index_id, name, type_desc, is_unique, is_primary_key, filter_definition) VALUES
      (1, 1, 'PK_Customers', 'CLUSTERED', 1, 1, NULL), (2, 1, 'ByCustomer', 'CLUSTERED', 0, 0, NULL),
      (2, 2, 'Large', 'NONCLUSTERED', 0, 0, '([Total]>(10))');
    INSERT INTO sys_index_columns VALUES (1, 1, 1, 1, 1, 0, 0), (2, 1, 1, 1, 1, 0, 0), (2, 2, 1, 2, 1, 1, 0), (2, 2, 2, 1, 0, 0, 1);
    INSERT INTO sys_foreign_keys VALUES (21, 2, 1, 'FK_Orders', 1, 0, 0, 0);
    INSERT INTO sys_foreign_key_columns VALUES (21, 1, 2, 1, 1, 1);
    INSERT INTO sys_check_constraints VALUES (22, 2, 'CK_Total', '([Total]>=(1))', 0, 1);
    INSERT INTO sys_extended_properties VALUES (1, 1, 2, 'MS_Description', 'As on the invoice');
    INSERT INTO sys_sequences VALUES (23, 1, 'Tickets', 99, 1, 1, 99, 1);
    INSERT INTO sys_objects (object_id, name, type, type_desc) VALUES (20, 'DF_Total', 'D', 'DEFAULT_CONSTRAINT'),
      (30, 'Totals', 'V', 'VIEW'), (31, 'Tidy', 'P', 'SQL_STORED_PROCEDURE'), (32, 'Mail', 'SQ', 'SERVICE_QUEUE');
    UPDATE sys_objects SET parent_object_id = 2 WHERE object_id = 20;
    INSERT INTO sys_triggers VALUES (33, 'NoDrops', 'SQL_TRIGGER', 0);
    INSERT INTO sys_sql_modules VALUES (30, 'CREATE VIEW Totals AS SELECT TOP 1 Total FROM Orders');
    INSERT INTO sys_database_permissions VALUES (1, 2, 0, 'G', 'INSERT', 'clerks'), (1, 1, 2, 'D', 'SELECT', 'bo'), (0, 0, 0, 'G', 'CONNECT', 'ann');
    INSERT INTO sys_database_role_members VALUES ('clerks', 'ann'), ('db_datareader', 'ann'), ('db_datareader', 'bo'), ('db_owner', 'dbo'))");
}
}  // namespace landfall::test
