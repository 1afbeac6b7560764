// CONNECT BY over one table becomes a recursive table with the same columns, the level, and one column for each
// CONNECT_BY_ROOT and SYS_CONNECT_BY_PATH. WHERE filters its rows afterwards, as in Oracle. A loop fails in both.
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

namespace {
bool is_unary(const Node& node, Unary::Op op) { return node.is<Unary>() && node.to<Unary>().op == op; }
bool is_path(const Node& node) {
  return node.is<BuiltinCall>() && node.to<BuiltinCall>().builtin->name == "SYS_CONNECT_BY_PATH";
}

// Those that pass the test, outside subqueries and outside each other.
std::vector<const Node*> find_all(std::span<const Node* const> roots, FunctionRef<bool(const Node&)> test) {
  std::vector<const Node*> found;
  for (const Node* root : roots) {
    if (root == nullptr) continue;
    walk(*root, [&](const Node& node) {
      if (test(node)) found.push_back(&node);
      return !test(node) && !node.is<Query>();
    });
  }
  return found;
}
}  // namespace

Doc Translator::hierarchy(const Select& select, std::span<const Node* const> readers) {
  const RowSource* source =
      select.from.size() == 1 && select.from[0]->is<TableName>() ? select.from[0]->source : nullptr;
  const std::vector<const Node*> conditions{select.start_with, select.connect_by};
  const std::vector<const Node*> carried =
      find_all(readers, [](const Node& node) { return is_path(node) || is_unary(node, Unary::Op::kConnectByRoot); });
  const auto reads_elsewhere = [&](const Node& node) {
    return node.is<Query>() || (node.is<ColumnRef>() && node.to<ColumnRef>().source != source);
  };
  if (source == nullptr || source->common != nullptr || select.no_cycle ||
      !find_all(conditions, reads_elsewhere).empty() || !find_all(carried, reads_elsewhere).empty())
    return refuse(select, "this form of CONNECT BY").doc;
  report(kRecursionIsLimited, *select.connect_by);
  const Doc from = table(*select.from[0]);
  if (subject_.refused()) return from;

  Source& rows = sources_.at(source);
  const Doc alias = name_doc(rows.alias);
  std::string parent = aliases_.claim("parent");
  Names names;
  Docs roots;
  for (const Output& column : rows.columns) {
    if (!column.name.empty()) roots.push_back(sql("{}.{}", alias, name_doc(names.claim(column.name))));
  }
  Docs children = roots;
  const Doc level = name_doc(names.claim("level"));
  const Doc next_level = at(Precedence::kAdd, sql("{}.{} + 1", name_doc(parent), level));
  roots.push_back(sql("1 AS {}", level));
  children.push_back(next_level);
  const auto set_level = [&](std::span<const Node* const> nodes, Doc doc) {
    for (const Node* node :
         find_all(nodes, [](const Node& each) { return bind::is_pseudo(each, bind::Pseudo::kLevel); }))
      substitutions_[node] = {doc, Sort::kInteger};
  };

  for (const Node* node : carried) {
    const Doc name = name_doc(names.claim(is_path(*node) ? "path" : "root"));
    const auto step = [&](Doc level_here) {
      set_level({&node, 1}, level_here);
      if (!is_path(*node)) return value(*node->to<Unary>().operand);
      const List<Expr> arguments = node->to<BuiltinCall>().arguments;
      const Doc separator =
          bind::text_constant(*arguments[1]) ? operand(*arguments[1]).doc : refuse(*node, "this separator").doc;
      return Term{sql("CONCAT({}, IFNULL({}, ''))", separator, operand(*arguments[0]).doc), Sort::kText};
    };
    const Term first = step(sql("1"));
    const Doc inherited = sql("{}.{}", name_doc(parent), name);
    roots.push_back(sql("{} AS {}", first.doc, name));
    children.push_back(is_path(*node) ? sql("CONCAT({}, {})", inherited, step(next_level).doc) : inherited);
    substitutions_[node] = {sql("{}.{}", alias, name), first.sort, first.scale};
  }

  set_level(std::span(conditions).first(1), sql("1"));
  std::swap(rows.alias, parent);
  for (const Node* node :
       find_all(std::span(conditions).last(1), [](const Node& each) { return is_unary(each, Unary::Op::kPrior); }))
    substitutions_[node] = operand(*node->to<Unary>().operand);
  std::swap(rows.alias, parent);
  set_level(std::span(conditions).last(1), next_level);
  const Doc name = name_doc(common_names_.claim("hierarchy"));
  const Doc start = select.start_with == nullptr ? Doc() : sql("WHERE {}", operand(*select.start_with).doc);
  recursions_.push_back(sql("{} AS (\n  {}\n  UNION ALL\n  {}\n)", name,
                            sql("SELECT {}\rFROM {}\r{}", commas(roots), from, start),
                            sql("SELECT {}\rFROM {} AS {}\rJOIN {} ON {}", commas(children), name, name_doc(parent),
                                from, operand(*select.connect_by).doc)));
  set_level(readers, sql("{}.{}", alias, level));
  return sql("{} AS {}", name, alias);
}
}  // namespace landfall::googlesql
