#include "odbc/suite/oracle_server.h"

#include <re2/re2.h>

#include <filesystem>

#include "base/strings.h"
#include "compiler/syntax/parse.h"
#include "compiler/syntax/script.h"

namespace landfall::test {
namespace {
constexpr const char* kOracleDictionary = R"(
CREATE TABLE dual AS SELECT 'X' AS dummy;
CREATE TABLE clock AS SELECT '2026-03-01 12:00:00' AS now;
CREATE TABLE ddl (type, name, owner, text CLOB);
CREATE TABLE "v$database" AS SELECT 77 AS dbid, 1 AS resetlogs_change, 1000 AS current_scn, 'NO' AS cdb,
  'ARCHIVELOG' AS log_mode, 'YES' AS force_logging, 'NO' AS supplemental_log_data_pk;
CREATE VIEW "v$thread" AS SELECT 'OPEN' AS status, current_scn AS last_redo_change FROM "v$database";
CREATE TABLE "gv$transaction" (start_scn INTEGER);
CREATE TABLE "v$log" AS SELECT 1 AS group_no, 1 AS thread_no, 4 AS sequence_no, 900 AS first_change, NULL AS next_change, 'CURRENT' AS status;
CREATE TABLE "v$logfile" AS SELECT 1 AS group_no, '/redo01.log' AS member, NULL AS status;
CREATE TABLE "v$archived_log" (thread_no, sequence_no, first_change, next_change, name, status, standby_dest, resetlogs_change);
CREATE TABLE redo (scn INTEGER, commit_scn INTEGER, operation_code INTEGER, seg_owner, table_name, row_id, undo_value, redo_value);
CREATE TABLE all_objects AS SELECT 'SYS' AS owner, 'DBMS_LOGMNR' AS object_name;
CREATE TABLE routine (name, body);
CREATE TABLE "v$instance" AS SELECT '19.0.0.0.0' AS version;
CREATE TABLE "v$undostat" (end_time, ssolderrcnt, tuned_undoretention);
CREATE TABLE nls_database_parameters AS SELECT 'NLS_CHARACTERSET' AS parameter, 'AL32UTF8' AS value;
CREATE TABLE session_roles AS SELECT 'SELECT_CATALOG_ROLE' AS role;
CREATE TABLE session_privs (privilege);
CREATE TABLE dba_users (username, oracle_maintained);
INSERT INTO dba_users VALUES ('SYS', 'Y'), ('APP', 'N'), ('OTHER', 'N'), ('READER', 'N');
CREATE TABLE dba_objects (owner, object_name, object_type, object_id INTEGER, data_object_id INTEGER, subobject_name,
  generated DEFAULT 'N', secondary DEFAULT 'N', last_ddl_time DEFAULT '2026-01-01 00:00:00');
CREATE TABLE dba_tables (owner, table_name, temporary, iot_type, nested DEFAULT 'NO', read_only DEFAULT 'NO', num_rows DEFAULT 0);
CREATE TABLE dba_tab_cols (owner, table_name, column_name, data_type, internal_column_id INTEGER, virtual_column, user_generated);
CREATE TABLE dba_tab_identity_cols (owner, table_name, column_name, sequence_name);
CREATE TABLE dba_sequences (sequence_owner, sequence_name, last_number);
CREATE TABLE dba_external_tables (owner, table_name);
CREATE TABLE dba_queue_tables (owner, queue_table);
CREATE TABLE dba_mviews (owner, mview_name);
CREATE TABLE dba_indexes (owner, index_name, table_owner, table_name, index_type DEFAULT 'NORMAL', generated DEFAULT 'N', secondary DEFAULT 'N');
CREATE TABLE dba_constraints (owner, table_name, constraint_name, index_name);
CREATE TABLE dba_triggers (owner, trigger_name, base_object_type, table_owner, table_name, triggering_event);
CREATE TABLE dba_synonyms (owner, synonym_name, table_owner);
CREATE TABLE dba_tab_comments (owner, table_name, comments);
CREATE TABLE dba_col_comments (owner, table_name, column_name, comments);
CREATE TABLE dba_tab_privs (owner, table_name, privilege, grantee, grantable);
CREATE TABLE dba_col_privs (owner, table_name, column_name, privilege, grantee, grantable);
CREATE TABLE dba_role_privs (granted_role, grantee, default_role);
CREATE TABLE dba_sys_privs (privilege, grantee);
CREATE TABLE dba_policies (object_owner, object_name, policy_name, sel, enable);
CREATE TABLE redaction_policies (object_owner, object_name, policy_name, enable);
CREATE TABLE dba_scheduler_jobs (owner, job_name, job_type, job_action, repeat_interval, program_name, job_subname);
CREATE TABLE dba_jobs (schema_user, job, what, interval);
CREATE TABLE dba_db_links (owner, db_link, host);
CREATE TABLE dba_dependencies (owner, name, referenced_owner, referenced_name, referenced_type, referenced_link_name);
CREATE TABLE dba_lobs (owner, table_name, segment_name);
CREATE TABLE dba_extents (owner, segment_name, segment_type, partition_name, relative_fno, block_id, bytes INTEGER);
CREATE VIEW dba_segments AS SELECT owner, segment_name, segment_type, bytes FROM dba_extents)";

std::string data_type_of(const std::string& definition) {
  std::string type;
  RE2::PartialMatch(definition, R"(^(TIMESTAMP\(\d\)(?: WITH(?: LOCAL)? TIME ZONE)?|INTERVAL \w+|LONG RAW|\w+))",
                    &type);
  return type;
}

// SQLite keeps a value as it is given, unless the column's type says otherwise.
std::string storage_type_of(const std::string& definition) {
  const std::string type = data_type_of(definition);
  if (definition.starts_with("NUMBER(9,0)")) return "INTEGER";
  if (type.starts_with("LONG")) return type == "LONG" ? "LONG TEXT" : "LONG BLOB";
  return type.ends_with("LOB") ? type : "";
}

class SqlPlus {
 public:
  SqlPlus(const OracleServer& server, const Folder& folder)
      : server_(server), folder_(folder), session_(server.path(), Server::kUser, Server::kPassword) {}

  void run(const std::string& script) {
    syntax::ScriptReader reader(script, "script");
    while (const auto item = reader.next()) {
      if (item->kind == syntax::ScriptItem::Class::kInclude) {
        run(folder_.read(item->argument));
      } else if (item->kind == syntax::ScriptItem::Class::kDirective) {
        obey(item->heading.verb, std::string(item->argument));
      } else {
        send(*item);
      }
    }
  }

 private:
  void obey(const std::string& command, const std::string& argument) {
    if (command == "SET") {
      for (auto& [name, value] : settings_) RE2::PartialMatch(argument, std::format(R"(\b{} (\w+))", name), &value);
    }
    if (command == "PROMPT") output_ += argument + "\n";
    if (command != "SPOOL") return;
    if (!spool_.empty()) folder_.write(spool_, output_);
    spool_ = argument == "OFF" ? "" : argument.substr(0, argument.find(' '));
    output_ =
        argument.ends_with(" APPEND") && std::filesystem::exists(folder_.path(spool_)) ? folder_.read(spool_) : "";
  }

  void send(const syntax::ScriptItem& item) {
    Arena arena;
    const syntax::Parsed parsed = syntax::parse_statement(item.source, arena);
    if (!parsed.diagnostics.empty()) throw std::runtime_error(render(parsed.diagnostics.front()));
    std::string sql(trim(item.source.text));
    if (item.kind == syntax::ScriptItem::Class::kSql) sql.pop_back();
    // SQL*Plus ends a statement at a blank line, and takes no longer one.
    if (RE2::PartialMatch(sql, R"(\n\s*\n|[^\n]{1000}[^\n]{1000})") && item.kind == syntax::ScriptItem::Class::kSql)
      throw std::runtime_error("SP2-0042 in " + sql);
    if (sql.contains("INTO :scn")) {
      scn_ = text_of(session_.execute("SELECT current_scn FROM v$database").rows[0][0]);
    } else if (sql == "ROLLBACK") {
      session_.roll_back();
    } else if (item.heading.object == "TABLE") {
      server_.run("UPDATE dba_tables SET read_only = ? WHERE owner = ? AND table_name = ?",
                  {sql.ends_with("READ ONLY") ? "YES" : "NO", item.heading.owner, item.heading.name});
    } else {
      RE2::GlobalReplace(&sql, ":scn", "'" + scn_ + "'");
      print(session_.execute(sql));
    }
  }

  void print(const stand_in::Answer& answer) {
    if (answer.names.empty()) return;
    if (!answer.rows.empty() && settings_["HEADING"] == "ON")
      print_row(stand_in::Arguments(answer.names.begin(), answer.names.end()), {});
    for (const auto& row : answer.rows) print_row(row, answer.types);
    if (answer.fault) throw stand_in::Fault(*answer.fault);
    if (settings_["FEEDBACK"] == "OFF") return;
    output_ +=
        answer.rows.empty() ? "\nno rows selected\n\n" : std::format("\n{} rows selected.\n\n", answer.rows.size());
  }

  // An empty LOB looks like NULL, and text ends at a NUL. A count is a number, as any length is.
  void print_row(const stand_in::Arguments& row, const std::vector<std::string>& types) {
    std::vector<std::string> fields;
    for (const stand_in::Value& value : row) {
      std::string text = text_of(value);
      if (std::holds_alternative<Bytes>(value)) text = to_upper(to_string(rows::Value::binary(text)));
      text = text.substr(0, text.find('\0'));
      if (!types.empty() && types[fields.size()].ends_with("LOB")) text = text.substr(0, std::stoul(settings_["LONG"]));
      if (settings_["CSV"] == "ON" && !text.empty() && !std::holds_alternative<double>(value) &&
          !(fields.empty() && text == "0")) {
        RE2::GlobalReplace(&text, RE2("\"", RE2::Latin1), "\"\"");
        text = '"' + text + '"';
      }
      fields.push_back(text);
    }
    output_ += (types.empty() ? "\n" : "") + join(fields, ",") + "\n";
  }

  const OracleServer& server_;
  const Folder& folder_;
  stand_in::Session session_;
  std::map<std::string, std::string> settings_ = {
      {"CSV", "OFF"}, {"HEADING", "ON"}, {"FEEDBACK", "ON"}, {"LONG", "80"}};
  std::string scn_;
  std::string spool_;
  std::string output_;
};
}  // namespace

OracleServer::OracleServer() : Server("oracle://{}@stand-in/orcl") { run(kOracleDictionary); }

void OracleServer::create(const std::string& type, const std::string& name, const std::string& ddl,
                          const std::string& owner) {
  const std::string id = std::to_string(ids_[name] = ++objects_);
  run("INSERT INTO dba_objects (owner, object_name, object_type, object_id, data_object_id) VALUES (?, ?, ?, ?, ?)",
      {owner, name, type, id, id});
  std::string metadata_type = is_one_of(type, {"PACKAGE", "TYPE"}) ? type + "_SPEC" : type;
  std::ranges::replace(metadata_type, ' ', '_');
  if (!ddl.empty()) insert_into("ddl", {metadata_type, name, owner, "\n  " + ddl});
}

void OracleServer::create_table(const std::string& name, const std::vector<Column>& columns,
                                const std::string& constraints, const std::string& clauses) {
  std::vector<std::string> declared;
  std::string stored;
  for (const auto& [column, definition] : columns) {
    declared.push_back(std::format("\"{}\" {}", column, definition));
    const bool is_virtual = definition.ends_with("VIRTUAL");
    insert_into("dba_tab_cols", {"APP", name, column, data_type_of(definition), std::to_string(declared.size()),
                                 is_virtual ? "YES" : "NO", "YES"});
    if (!is_virtual) stored += std::format("\"{}\" {}, ", column, storage_type_of(definition));
  }
  if (!constraints.empty()) declared.push_back(constraints);
  const bool is_temporary = clauses.starts_with("ON COMMIT");
  create("TABLE", name,
         std::format("CREATE {}TABLE \"APP\".\"{}\" \n   (\t{}\n   ) {};", is_temporary ? "GLOBAL TEMPORARY " : "",
                     name, join(declared, ", \n\t"), clauses));
  run("INSERT INTO dba_tables (owner, table_name, temporary, iot_type) VALUES ('APP', ?, ?, NULLIF(?, ''))",
      {name, is_temporary ? "Y" : "N", clauses.starts_with("ORGANIZATION INDEX") ? "IOT" : ""});
  if (!is_temporary)
    run(std::format(R"(CREATE TABLE "APP.{}" ({}"ROWID", ora_rowscn INTEGER, died INTEGER))", name, stored));
}

std::string OracleServer::next_scn() {
  run("UPDATE \"v$database\" SET current_scn = current_scn + 1");
  return std::to_string(++scn_);
}

void OracleServer::insert(const std::string& table, stand_in::Arguments values) {
  const int position = rows_[table]++;
  // Extents lie in several files, and not in the order in which they were made.
  const int file = 3 - position / 10 % 3;
  const int block = 8 * (position / 10);
  if (position % 10 == 0)
    insert_into("dba_extents", {"APP", table, "TABLE", {}, std::to_string(file), std::to_string(block), "65536"});
  values.insert(values.end(),
                {std::format("A{:05}{:03}{:06}{:03}", ids_[table], file, block + position % 10 / 2, position % 2),
                 next_scn(),
                 {}});
  insert_into("APP." + table, values);
}

void OracleServer::erase(const std::string& table, const std::string& condition) {
  run(std::format(R"(UPDATE "APP.{}" SET died = ? WHERE died IS NULL AND {})", table, condition), {next_scn()});
}

void OracleServer::sqlplus(const std::string& script, const Folder& folder) const {
  try {
    SqlPlus(*this, folder).run(script);
  } catch (const stand_in::Fault& fault) {
    throw std::runtime_error(fault.message);
  }
}
}  // namespace landfall::test
