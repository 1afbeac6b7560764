// The statements that PostgreSQL may be sent. What is inside them is for PostgresWalk.
#include <pg_query.h>

#include "base/rpc/message.h"
#include "base/strings.h"
#include "compiler/guard/checking.h"
#include "compiler/guard/guard.h"
#include "compiler/guard/postgres_lists.h"
#include "compiler/guard/postgres_walk.h"

namespace landfall::guard {
namespace {
using rpc::member;
using rpc::text_member;

struct RawStatement {
  std::string kind;  // such as "SelectStmt"
  Json body;
  std::string text;
};

std::vector<RawStatement> parse_postgres(std::string_view sql) {
  const PgQueryParseResult parsed = pg_query_parse(std::string(sql).c_str());
  const std::string fault =
      parsed.error == nullptr ? "" : std::format("{} (character {})", parsed.error->message, parsed.error->cursorpos);
  const std::string printed = parsed.error == nullptr ? parsed.parse_tree : "";
  pg_query_free_parse_result(parsed);
  if (!fault.empty()) deny("it does not parse as PostgreSQL {}: {:.200}", PG_MAJORVERSION, fault);
  // An ordered object copies its members as it grows, which would take time by the square of the depth.
  const Json tree = nlohmann::json::parse(printed);
  std::vector<RawStatement> statements;
  for (const Json& raw : member(tree, "stmts")) {
    const auto node = raw.at("stmt").begin();
    const std::string_view text =
        sql.substr(raw.value("stmt_location", 0UZ), raw.value("stmt_len", std::string_view::npos));
    statements.push_back({node.key(), node.value(), std::string(trim(text))});
  }
  if (statements.empty()) deny("it holds no statement");
  return statements;
}

void check_relation_kind(const Json& statement, std::string_view field, std::string_view verb,
                         std::string_view also = " ") {
  std::string kind = text_member(statement, field);
  if (is_listed(kind, kRelationKinds) || is_listed(kind, also)) return;
  std::ranges::replace(kind, '_', ' ');
  deny("{} is allowed only for a table, index or view, not for {}", verb, to_lower(kind.substr(kind.find(' ') + 1)));
}

bool only_adds(const RawStatement& raw) {
  if (raw.kind != "AlterTableStmt")
    return is_listed(raw.kind, " CreateStmt IndexStmt ViewStmt CreateTableAsStmt ") && !raw.body.contains("replace");
  return std::ranges::all_of(raw.body.at("cmds"), [](const Json& item) {
    const Json& command = item.at("AlterTableCmd");
    const Json& constraint = member(member(command, "def"), "Constraint");
    // A primary key leaves its columns NOT NULL, and a key takes with it an index that it was given.
    return command.at("subtype") == "AT_AddColumn" ||
           (command.at("subtype") == "AT_AddConstraint" && constraint.at("contype") != "CONSTR_PRIMARY" &&
            !constraint.contains("indexname"));
  });
}

void walk_rename(const Json& rename, PostgresWalk& walk) {
  check_relation_kind(rename, "renameType", "RENAME", " OBJECT_COLUMN OBJECT_TABCONSTRAINT ");
  // Masking goes by name.
  if (rename.at("renameType") == "OBJECT_COLUMN") walk.note_use(text_member(rename, "subname"));
  if (is_one_of(text_member(rename, "renameType"), {"OBJECT_TABLE", "OBJECT_INDEX"})) walk.note_use_of_rows();
}

// Returns the routine that it defines, if any.
std::string walk_ddl(const RawStatement& raw, PostgresWalk& walk) {
  const Json& body = raw.body;
  if (raw.kind == "CreateTableAsStmt") {
    walk.walk_copying(body);
    return {};
  }
  std::string routine;
  if (raw.kind == "AlterTableStmt") {
    check_relation_kind(body, "objtype", "ALTER");
  } else if (raw.kind == "RenameStmt") {
    walk_rename(body, walk);
  } else if (raw.kind == "DropStmt") {
    check_relation_kind(body, "removeType", "DROP");
    for (const Json& object : body.at("objects")) walk.note_listed_relation(object.at("List").at("items"));
  } else if (raw.kind == "CommentStmt") {
    check_relation_kind(body, "objtype", "COMMENT", " OBJECT_COLUMN ");
    walk.note_listed_relation(body.at("object").at("List").at("items"), body.at("objtype") == "OBJECT_COLUMN" ? 1 : 0);
  } else if (raw.kind == "CreateFunctionStmt" || raw.kind == "CreateTrigStmt") {
    walk.check_routine_name(body.at("funcname"));
    routine = body.contains("trigname") ? text_member(body, "trigname") : parts_of(body.at("funcname")).back();
  } else if (!is_listed(raw.kind, " CreateStmt IndexStmt ViewStmt ")) {
    throw Denial{std::format("{} is not DDL on a table, index, constraint or view", in_words(raw.kind)),
                 raw.kind == "SelectStmt" ? "A query goes to target_query." : ""};
  }
  walk.walk(body);
  return routine;
}

std::string subject_of(const RawStatement& raw, const catalog::CheckedStatement& checked) {
  if (raw.body.contains("idxname")) return raw.body.at("idxname");
  for (const Json* relation :
       {&member(raw.body, "relation"), &member(raw.body, "view"), &member(member(raw.body, "into"), "rel")}) {
    if (relation->contains("relname")) return relation->at("relname");
  }
  return checked.relations.empty() ? "" : checked.relations.begin()->name;
}
}  // namespace

Result<catalog::CheckedStatement> check_postgres_query(std::string_view sql) {
  catalog::CheckedStatement query;
  LF_TRY(run_check(sql, [&] {
    const std::vector<RawStatement> statements = parse_postgres(sql);
    if (statements.size() > 1) deny("it holds {} statements, and only one is allowed", statements.size());
    const RawStatement& raw = statements.front();
    if (raw.kind != "SelectStmt") deny("{} is not a query", in_words(raw.kind));
    PostgresWalk walk;
    walk.let_out(raw.body);
    walk.walk(raw.body);
    query = std::move(walk).finish(raw.text);
  }));
  return query;
}

Result<CheckedDdl> check_postgres_ddl(std::string_view sql, std::span<const std::string> schemas) {
  CheckedDdl ddl;
  LF_TRY(run_check(sql, [&] {
    const std::vector<RawStatement> statements = parse_postgres(sql);
    if (statements.size() > kMostStatements) deny("it holds more than {} statements", kMostStatements);
    for (const RawStatement& raw : statements) {
      PostgresWalk walk(schemas);
      const std::string routine = walk_ddl(raw, walk);
      ddl.statements.push_back(std::move(walk).finish(raw.text));
      if (!routine.empty()) ddl.routines.push_back(routine);
      if (ddl.subject.empty()) ddl.subject = routine.empty() ? subject_of(raw, ddl.statements.back()) : routine;
      ddl.only_adds = ddl.only_adds && only_adds(raw);
    }
    // Other DDL could call the routine while it is tried.
    if (!ddl.routines.empty() && ddl.routines.size() < statements.size())
      deny("a routine or trigger must come in a call without other DDL");
  }));
  return ddl;
}
}  // namespace landfall::guard
