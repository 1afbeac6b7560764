#include "compiler/install/creations.h"

#include <pg_query.h>

#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace landfall::install {
namespace {
using catalog::Creation;
using Tree = nlohmann::json;

// From a relation's node, or from a list of the parts of a name.
catalog::TargetName name_in(const Tree& node, const std::string& home) {
  if (node.is_object()) return {node.value("schemaname", home), node.at("relname")};
  const auto part = [&](std::size_t from_end) -> std::string {
    return node.at(node.size() - from_end).at("String").at("sval");
  };
  return {node.size() > 1 ? part(2) : home, part(1)};
}

std::optional<Creation> creation_of(const std::string& kind, const Tree& node, const std::string& home) {
  using enum Creation::Kind;
  const auto named = [&](Creation::Kind made, const Tree& name) -> std::optional<Creation> {
    if (name.is_object() && name.value("relpersistence", "p") == "t") return std::nullopt;
    return Creation{made, name_in(name, home)};
  };
  if (kind == "CreateFunctionStmt") return named(kRoutine, node.at("funcname"));
  if (kind == "ViewStmt") return named(kView, node.at("view"));
  if (kind == "CreateTableAsStmt")
    return named(node.at("objtype") == "OBJECT_MATVIEW" ? kView : kTable, node.at("into").at("rel"));
  if (kind == "CreateStmt") return named(kTable, node.at("relation"));
  if (kind == "CreateSeqStmt") return named(kSequence, node.at("sequence"));
  if (kind == "CompositeTypeStmt") return named(kType, node.at("typevar"));
  if (kind == "CreateEnumStmt") return named(kType, node.at("typeName"));
  if (kind == "CreateDomainStmt") return named(kType, node.at("domainname"));
  if (kind == "CreateTrigStmt") return Creation{kTrigger, name_in(node.at("relation"), home), node.at("trigname")};
  if (kind == "IndexStmt" && node.contains("idxname"))
    return Creation{kIndex, {name_in(node.at("relation"), home).schema, node.at("idxname")}};
  return std::nullopt;
}
}  // namespace

std::vector<Creation> creations_of(const std::string& sql, const std::string& home,
                                   const std::set<std::string>& schemas) {
  const PgQueryParseResult parsed = pg_query_parse(sql.c_str());
  const Tree tree = parsed.error == nullptr ? Tree::parse(parsed.parse_tree, nullptr, false) : Tree();
  pg_query_free_parse_result(parsed);
  std::vector<Creation> creations;
  if (!tree.contains("stmts")) return creations;
  for (const Tree& statement : tree.at("stmts")) {
    const auto node = statement.at("stmt").begin();
    if (is_one_of(node.key(), {"CommentStmt", "GrantStmt"})) continue;
    // To drop what it is about to make is a common way to begin.
    if (node.key() == "DropStmt" && node->value("missing_ok", false) && creations.empty()) continue;
    const std::optional<Creation> creation = creation_of(node.key(), node.value(), home);
    if (!creation || !schemas.contains(creation->object.schema)) return {};
    creations.push_back(*creation);
  }
  return creations;
}
}  // namespace landfall::install
