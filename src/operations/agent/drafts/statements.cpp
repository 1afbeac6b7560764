#include "operations/agent/drafts/statements.h"

#include <pg_query.h>

#include <algorithm>

#include "base/rpc/message.h"
#include "base/strings.h"
#include "compiler/guard/checking.h"

namespace landfall::operations {
namespace {
using rpc::member;
using rpc::text_member;

struct Statement {
  std::string kind;  // such as "CreateFunctionStmt"
  Json node;
};

// Call it only inside `guard::run_check`.
Result<std::vector<Statement>> statements_in(const std::string& sql) {
  std::vector<Statement> statements;
  const PgQueryParseResult parsed = pg_query_parse(sql.c_str());
  const std::string error = parsed.error == nullptr ? "" : parsed.error->message;
  const std::string tree = parsed.error == nullptr ? parsed.parse_tree : "";
  pg_query_free_parse_result(parsed);
  if (!error.empty()) return fail(Failure::kBadInput, "{}", error);
  const Json json = Json::parse(tree);
  for (const Json& each : member(json, "stmts"))
    statements.push_back({each.at("stmt").begin().key(), each.at("stmt").front()});
  return statements;
}

catalog::TargetName name_from_parts(const Json& parts) {
  const auto part = [&](std::size_t from_end) {
    return parts.size() > from_end ? text_member(member(parts[parts.size() - 1 - from_end], "String"), "sval") : "";
  };
  return {part(1), part(0)};
}

catalog::TargetName name_of_relation(const Json& relation) {
  return {text_member(relation, "schemaname"), text_member(relation, "relname")};
}

// Nothing for a statement that a draft may not hold.
std::optional<catalog::TargetName> name_defined_by(const Statement& statement) {
  const auto& [kind, node] = statement;
  if (kind == "CreateFunctionStmt") return name_from_parts(member(node, "funcname"));
  if (kind == "ViewStmt") return name_of_relation(member(node, "view"));
  if (kind == "CompositeTypeStmt") return name_of_relation(member(node, "typevar"));
  if (kind == "CreateDomainStmt") return name_from_parts(member(node, "domainname"));
  if (kind == "CreateTableAsStmt" && member(node, "objtype") == "OBJECT_MATVIEW")
    return name_of_relation(member(member(node, "into"), "rel"));
  if (kind == "CreateTrigStmt")
    return catalog::TargetName{name_of_relation(member(node, "relation")).schema, text_member(node, "trigname")};
  if (kind == "GrantStmt" && member(node, "is_grant") != true && member(node, "targtype") == "ACL_TARGET_OBJECT" &&
      member(node, "objects").size() == 1 && node.at("objects")[0].contains("ObjectWithArgs"))
    return name_from_parts(member(node.at("objects")[0].at("ObjectWithArgs"), "objname"));
  return std::nullopt;
}

std::vector<Json> routine_options(const Json& routine, std::string_view name) {
  std::vector<Json> values;
  for (const Json& option : member(routine, "options")) {
    const Json& element = member(option, "DefElem");
    if (text_member(element, "defname") == name) values.push_back(member(element, "arg"));
  }
  return values;
}

std::string type_words(const Json& type) {
  return std::format("{}{}{}", member(type, "setof") == true ? "setof " : "",
                     name_from_parts(member(type, "names")).name, type.contains("arrayBounds") ? "[]" : "");
}

std::string signature_of(const Json& routine) {
  std::string signature =
      member(routine, "is_procedure") == true ? "procedure" : type_words(member(routine, "returnType"));
  for (const Json& each : member(routine, "parameters")) {
    const Json& parameter = member(each, "FunctionParameter");
    const std::string mode = text_member(parameter, "mode");
    signature += std::format(", {} {} {}{}", mode == "FUNC_PARAM_DEFAULT" ? "FUNC_PARAM_IN" : mode,
                             text_member(parameter, "name"), type_words(member(parameter, "argType")),
                             parameter.contains("defexpr") ? " default" : "");
  }
  return signature;
}

class MisfitFinder {
 public:
  MisfitFinder(const catalog::ObjectReport& object, const catalog::Conversion& conversion,
               std::vector<Statement> present)
      : object_(object), conversion_(conversion), present_(std::move(present)) {}

  std::vector<std::string> find(const std::vector<Statement>& drafted) && {
    for (const Statement& statement : drafted) check(statement);
    if (!std::ranges::any_of(drafted, [&](const Statement& each) { return defines_object(each); }))
      note(std::format("it does not create the {} {}", to_string(object_.kind), object_.target.name));
    for (const Statement& statement : present_) check_is_kept(statement, drafted);
    return std::move(misfits_);
  }

 private:
  void note(std::string misfit) {
    if (!std::ranges::contains(misfits_, misfit)) misfits_.push_back(std::move(misfit));
  }

  [[nodiscard]] bool defines_object(const Statement& statement) const {
    using enum catalog::ObjectKind;
    const std::string& kind = statement.kind;
    if (object_.kind == kTrigger) return kind == "CreateTrigStmt";
    if (name_defined_by(statement).value_or({}).name != object_.target.name) return false;
    if (object_.kind == kView) return kind == "ViewStmt";
    if (object_.kind == kMaterializedView) return kind == "CreateTableAsStmt";
    return object_.kind == kType ? is_one_of(kind, {"CompositeTypeStmt", "CreateDomainStmt"})
                                 : kind == "CreateFunctionStmt";
  }

  void check(const Statement& statement) {
    const std::optional<catalog::TargetName> name = name_defined_by(statement);
    if (!name)
      return note("a draft may only create routines, triggers, views and types, and revoke rights on a routine");
    if (is_one_of(statement.kind, {"CreateTableAsStmt", "CreateTrigStmt"}) && !defines_object(statement))
      note(std::format("{} is a trigger or a materialized view, which only its own draft may create", name->name));
    if (!name->schema.empty() && name->schema != object_.target.schema)
      note(std::format("{}.{} is outside the object's schema, {}", name->schema, name->name, object_.target.schema));
    if (name->name != object_.target.name && is_another_objects({object_.target.schema, name->name}))
      note(std::format("{} is the name of another object", name->name));
    if (is_one_of(statement.kind, {"CreateFunctionStmt", "ViewStmt", "CreateTrigStmt"}) &&
        member(statement.node, "replace") != true)
      note(std::format("{} needs CREATE OR REPLACE, since cutover installs it again", name->name));
    if (statement.kind == "CreateFunctionStmt") check_routine(statement.node, name->name);
  }

  [[nodiscard]] bool is_another_objects(const catalog::TargetName& name) const {
    const auto made_by = [&](const catalog::Step& step) {
      return step.object && &conversion_.objects[*step.object] != &object_ &&
             std::ranges::contains(step.creates, name, &catalog::Creation::object);
    };
    return std::ranges::contains(conversion_.objects, name, &catalog::ObjectReport::target) ||
           std::ranges::any_of(conversion_.steps, made_by);
  }

  void check_routine(const Json& routine, const std::string& name) {
    for (const Json& language : routine_options(routine, "language")) {
      if (!is_one_of(to_lower(text_member(member(language, "String"), "sval")), {"sql", "plpgsql"}))
        note(name + " must be in SQL or PL/pgSQL");
    }
    const auto is_true = [](const Json& value) { return member(member(value, "Boolean"), "boolval") == true; };
    const auto is_path = [](const Json& value) {
      return member(member(value, "VariableSetStmt"), "name") == "search_path";
    };
    if (std::ranges::any_of(routine_options(routine, "security"), is_true) &&
        std::ranges::none_of(routine_options(routine, "set"), is_path))
      note(name + " has definer's rights, so it needs SET search_path");
  }

  // Callers and grants were converted for the present signature, and a new routine is open to everyone.
  void check_is_kept(const Statement& present, const std::vector<Statement>& drafted) {
    const std::string name = name_defined_by(present).value_or({}).name;
    const bool is_heading = present.kind == "CreateFunctionStmt" && defines_object(present);
    if (!is_heading && (present.kind != "GrantStmt" || name != object_.target.name)) return;
    const auto keeps = [&](const Statement& each) {
      return each.kind == present.kind && name_defined_by(each).value_or({}).name == name &&
             (!is_heading || signature_of(each.node) == signature_of(present.node));
    };
    if (std::ranges::any_of(drafted, keeps)) return;
    note(is_heading ? name + " must keep the placeholder's parameters, their defaults and its result type"
                    : name + " must keep the placeholder's REVOKE");
  }

  const catalog::ObjectReport& object_;
  const catalog::Conversion& conversion_;
  std::vector<Statement> present_;
  std::vector<std::string> misfits_;
};
}  // namespace

std::vector<std::string> find_misfits(const std::string& sql, const std::string& present,
                                      const catalog::ObjectReport& object, const catalog::Conversion& conversion) {
  std::vector<std::string> misfits;
  const Result<> checked = guard::run_check(sql, [&] {
    const Result<std::vector<Statement>> drafted = statements_in(sql);
    if (!drafted) guard::deny("{}", drafted.error().message);
    misfits =
        MisfitFinder(object, conversion, statements_in(present).value_or(std::vector<Statement>())).find(*drafted);
  });
  return checked ? misfits : std::vector{checked.error().message};
}

Result<bool> can_be_prepared(const std::string& sql) {
  std::string kind;
  LF_TRY(guard::run_check(sql, [&] {
    const Result<std::vector<Statement>> statements = statements_in(sql);
    if (!statements) guard::deny("{}", statements.error().message);
    if (statements->size() != 1) guard::deny("the text is {} statements, not one", statements->size());
    kind = statements->front().kind;
  }));
  return is_one_of(kind, {"SelectStmt", "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt"});
}
}  // namespace landfall::operations
