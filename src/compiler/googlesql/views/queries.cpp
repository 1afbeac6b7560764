// Queries, blocks and tables. Every column is qualified and every alias is distinct, since in GoogleSQL a select list's
// names hide others in GROUP BY, HAVING and ORDER BY.
#include <array>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

struct Translator::Block {
  const Select& select;
  const Query* query;
  const Expr* limit;  // ROWNUM <= n, or ROWNUM < n
  List<OrderItem> keys;
  std::vector<const Node*> readers;  // what is computed from the groups, or from the rows if there are none
  Doc from;
  Doc where;

  // From 1; 0 if no item is this expression.
  [[nodiscard]] std::int64_t position_of(const Expr& value) const {
    const auto found = std::ranges::find_if(
        select.items, [&](const SelectItem* item) { return bind::same_expression(*item->value, value); });
    return found == select.items.end() ? 0 : found - select.items.begin() + 1;
  }
};

namespace {
Doc clause_of(print::Template words, Doc body) { return body ? sql("{} {}", sql(words), body) : Doc(); }

// How many rows a condition on ROWNUM lets through, if it is such a one.
std::optional<std::int64_t> rows_let_through(const Expr* condition) {
  const auto* test = condition == nullptr ? nullptr : condition->as<Binary>();
  if (test == nullptr || !bind::is_pseudo(bind::unconverted(*test->left), bind::Pseudo::kRownum)) return std::nullopt;
  const std::optional<std::int64_t> bound = bind::integer_constant(*test->right);
  if (!bound || *bound < 1) return std::nullopt;
  if (test->op == Operator::kLessOrEqual || (test->op == Operator::kEqual && *bound == 1)) return bound;
  return test->op == Operator::kLess ? std::optional(*bound - 1) : std::nullopt;
}

// Whether rows may come to the block in an order that Oracle would keep and BigQuery need not.
bool reads_ordered_rows(const Node& from) {
  return contains(from, [](const Node& node) {
    const RowSource* source = node.is<TableName>() ? node.to<TableName>().source : nullptr;
    if (source != nullptr)
      return source->common != nullptr || (source->relation != nullptr && source->relation->table == nullptr);
    return (node.is<Query>() && !node.to<Query>().order_by.empty()) ||
           (node.is<Select>() && node.to<Select>().connect_by != nullptr);
  });
}

Doc directed(Doc key, const OrderItem& item) {
  return sql("{}{} NULLS {}", key, item.descending ? sql(" DESC") : sql(""),
             has_nulls_first(item) ? sql("FIRST") : sql("LAST"));
}

bool is_grouping_call(const Expr& key) {
  const auto* call = key.as<BuiltinCall>();
  return call != nullptr && is_one_of(call->builtin->name, {"ROLLUP", "CUBE"});
}
}  // namespace

Rows Translator::view(const Relation& view) {
  top_ = view.view->query;
  for (const Field& column : view.columns) aliases_.claim(column.name);
  walk(*top_, [&](const Node& node) {
    if (const auto* item = node.as<SelectItem>()) aliases_.claim(item->name);
    if (const auto* table = node.as<CommonTable>()) {
      for (const Identifier column : table->columns) aliases_.claim(column);
    }
    return true;
  });
  if (!top_->order_by.empty()) report(kOrderIsLost, *top_->order_by.front());
  return query(*top_, view.columns);
}

Rows Translator::query(const Query& query, std::span<const Field> fields, const Expr* limit) {
  if (query.open || query.for_update || query.order_siblings || fields.size() != query.columns.size())
    refuse(query, "this query");
  Docs with;
  for (const CommonTable* table : query.with) {
    if (table->recursive) refuse(*table, "a recursive WITH clause");
    const Rows rows = this->query(*table->query, table->fields);
    common_tables_[table] = {name_doc(common_names_.claim(table->name)), rows.columns};
    with.push_back(sql("{} AS ({})", common_tables_[table].doc, rows.doc));
  }
  if (subject_.refused()) return {};
  Names scope;
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(scope.claim(field.name));

  Rows rows;
  if (const auto* block = query.body->as<Select>()) {
    rows = select(*block, names, &query, limit);
  } else {
    if (limit != nullptr && query.order_by.empty() && reads_ordered_rows(*query.body))
      refuse(query, "a limit on rows whose order comes from further inside");
    rows = body(*query.body, names);
    Docs keys;
    for (const OrderItem* key : query.order_by)
      keys.push_back(directed(print::words(key->value->to<Literal>().value), *key));
    rows.doc = sql("{}\r{}\r{}", rows.doc, clause_of("ORDER BY", commas(keys)), row_limit(query, limit));
  }
  const bool is_recursive = &query == top_ && !recursions_.empty();
  if (is_recursive) with.insert_range(with.begin(), recursions_);
  if (!with.empty())
    rows.doc = sql("WITH {}{}\n{}", is_recursive ? sql("RECURSIVE ") : sql(""), lines(with, ","), rows.doc);
  return rows;
}

// GoogleSQL wants parentheses wherever two different set operators meet.
Rows Translator::body(const Node& node, std::span<const std::string> names) {
  if (const auto* block = node.as<Select>()) {
    Rows rows = select(*block, names, nullptr, nullptr);
    if (bind::has_rownum(block->where)) rows.doc = sql("({})", rows.doc);
    return rows;
  }
  if (const auto* inner = node.as<Query>()) {
    std::vector<Field> fields;
    for (const std::string& name : names) fields.push_back({name});
    Rows rows = query(*inner, fields);
    rows.doc = sql("({})", rows.doc);
    return rows;
  }
  const auto& operation = node.to<SetOperation>();
  if (operation.all && operation.op != SetOperation::Op::kUnion) refuse(node, "INTERSECT ALL or MINUS ALL");
  Rows left = body(*operation.left, names);
  Rows right = body(*operation.right, names);
  if (subject_.refused()) return {};
  const auto* before = operation.left->as<SetOperation>();
  if (before != nullptr && (before->op != operation.op || before->all != operation.all))
    left.doc = sql("({})", left.doc);
  if (operation.right->is<SetOperation>()) right.doc = sql("({})", right.doc);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Term both = either(node, {},
                             std::array{Term{{}, left.columns[i].sort, left.columns[i].scale},
                                        Term{{}, right.columns[i].sort, right.columns[i].scale}});
    if (both.sort == Sort::kOpaque) refuse(node, "a set operation on a column that BigQuery stores as another type");
    left.columns[i] = {names[i], both.sort, both.scale};
  }
  constexpr std::array kWords{"UNION", "INTERSECT", "EXCEPT"};
  left.doc = sql("{}\n{} {}\n{}", left.doc, print::words(kWords.at(std::to_underlying(operation.op))),
                 operation.all ? sql("ALL") : sql("DISTINCT"), right.doc);
  return left;
}

Rows Translator::select(const Select& select, std::span<const std::string> names, const Query* query,
                        const Expr* limit) {
  if (select.items.size() != names.size()) refuse(select, "this select list");
  if (subject_.refused()) return {};
  Block block{select, query, limit};
  // Oracle ignores the order of a single group.
  if (query != nullptr && (!select.group_by.empty() || !bind::is_grouped(select))) block.keys = query->order_by;
  block.readers.append_range(select.items);
  block.readers.append_range(block.keys);
  if (select.having != nullptr) block.readers.push_back(select.having);
  find_rows(block);
  const Doc groups = group_by(block);

  Rows rows;
  Docs items;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Expr& item = *select.items[i]->value;
    const Term term = value(item);
    const auto* read = item.as<ColumnRef>();
    const bool is_named =
        read != nullptr && !subject_.refused() &&
        sources_.at(read->source).columns[read->column - read->source->columns.data()].name == names[i];
    items.push_back(is_named ? term.doc : sql("{} AS {}", term.doc, name_doc(names[i])));
    rows.columns.push_back({names[i], term.sort, term.scale});
  }
  const Doc having = select.having != nullptr ? sql("HAVING {}", operand(*select.having).doc) : Doc();
  const Doc order = order_by(block);
  rows.doc = sql("SELECT {}{}\r{}\r{}\r{}\r{}\r{}\r{}", select.distinct ? sql("DISTINCT ") : sql(""), commas(items),
                 clause_of("FROM", block.from), clause_of("WHERE", block.where), clause_of("GROUP BY", groups), having,
                 order, row_limit(query != nullptr ? *query : Query(), block.limit));
  return rows;
}

// ROWNUM counts rows before they are grouped or sorted. Around a sorted inline view it becomes that view's own LIMIT,
// since BigQuery does not keep a subquery's order.
void Translator::find_rows(Block& block) {
  const Select& select = block.select;
  std::vector<Expr*> conditions = bind::conjuncts_of(select.where);
  const Expr* inner_limit = nullptr;
  if (const auto found =
          std::ranges::find_if(conditions, [](const Expr* test) { return rows_let_through(test).has_value(); });
      found != conditions.end() && select.connect_by == nullptr) {
    const bool is_analytic = std::ranges::any_of(
        block.readers, [](const Node* node) { return bind::block_contains(node, &bind::is_analytic); });
    const bool is_plain =
        !is_analytic && !select.distinct && !bind::is_grouped(select) && block.keys.empty() &&
        std::ranges::none_of(select.from, [](const TableRef* from) { return reads_ordered_rows(*from); });
    if (conditions.size() == 1 && select.from.size() == 1 && select.from[0]->is<DerivedTable>()) {
      inner_limit = *found;
      conditions.clear();
    } else if (is_plain && block.limit == nullptr) {
      block.limit = *found;
      conditions.erase(found);
    }
  }
  if (block.limit != nullptr && block.keys.empty() &&
      (select.connect_by != nullptr ||
       std::ranges::any_of(select.from, [](const TableRef* from) { return reads_ordered_rows(*from); })))
    refuse(select, "a limit on rows whose order comes from further inside");

  if (select.connect_by != nullptr) {
    std::vector<const Node*> readers = block.readers;
    readers.append_range(conditions);
    readers.append_range(select.group_by);
    block.from = hierarchy(select, readers);
  }
  for (std::size_t i = 0; select.connect_by == nullptr && i < select.from.size(); ++i) {
    const Doc next = table(*select.from[i], inner_limit);
    block.from =
        i == 0 ? next : sql("{}\nCROSS JOIN {}", block.from, select.from[i]->is<Join>() ? sql("({})", next) : next);
  }
  for (const Expr* condition : conditions) {
    const Doc next = operand(*condition).doc;
    block.where = block.where ? infix(Precedence::kAnd, block.where, "AND", next) : next;
  }
}

// BigQuery knows a computed key again only as a whole item of the select list. Elsewhere it is read with ANY_VALUE.
Doc Translator::group_by(const Block& block) {
  const List<Expr> keys = block.select.group_by;
  Docs docs;
  if (keys.size() == 1 && is_grouping_call(*keys[0])) {
    const auto& call = keys[0]->to<BuiltinCall>();
    for (const Expr* key : call.arguments)
      docs.push_back(key->is<ColumnRef>() ? operand(*key).doc
                                          : refuse(*key, "ROLLUP or CUBE of anything but columns").doc);
    return print::call(print::words(call.builtin->name), docs);
  }
  std::vector<const Node*> grouped_items;
  std::vector<std::pair<const Expr*, Term>> computed;
  for (const Expr* key : keys) {
    if (!contains(*key, [](const Node& node) { return node.is<ColumnRef>() || node.is<PseudoColumn>(); }))
      refuse(*key, "a constant key");
    const Term term =
        key->type != nullptr && key->type->is_unknown() ? refuse(*key, "this form of GROUP BY") : operand(*key);
    const std::int64_t position = key->is<ColumnRef>() ? 0 : block.position_of(*key);
    if (position != 0) grouped_items.push_back(block.select.items[position - 1]->value);
    docs.push_back(position != 0 ? print::number(position) : term.doc);
    if (!key->is<ColumnRef>()) computed.emplace_back(key, Term{sql("ANY_VALUE({})", term.doc), term.sort, term.scale});
  }
  for (const Node* reader : block.readers) {
    walk(*reader, [&](const Node& node) {
      if (node.is<Query>() || bind::is_aggregate(node) || std::ranges::contains(grouped_items, &node)) return false;
      const auto same =
          std::ranges::find_if(computed, [&](const auto& key) { return bind::same_expression(node, *key.first); });
      if (same != computed.end()) substitutions_[&node] = same->second;
      return same == computed.end();
    });
  }
  return commas(docs);
}

Doc Translator::order_by(const Block& block) {
  Docs keys;
  for (const OrderItem* key : block.keys) {
    const Doc computed = operand(*key->value).doc;
    const std::int64_t position = subject_.refused() ? 0 : block.position_of(*key->value);
    if (position == 0 && block.select.distinct) refuse(*key, "an order of distinct rows by what is not selected");
    if (position != 0 || !bind::unconverted(*key->value).is<Literal>())
      keys.push_back(directed(position != 0 ? print::number(position) : computed, *key));
  }
  return clause_of("ORDER BY", commas(keys));
}

Doc Translator::row_limit(const Query& query, const Expr* limit) {
  std::optional<std::int64_t> most = rows_let_through(limit);
  const std::int64_t skipped = query.offset == nullptr ? 0 : bind::integer_constant(*query.offset).value_or(-1);
  if (query.limit != nullptr || query.offset != nullptr) {
    const std::int64_t fetched =
        query.limit == nullptr ? INT64_MAX / 2 : bind::integer_constant(*query.limit).value_or(-1);
    const bool has_order = !query.order_by.empty() || !reads_ordered_rows(*query.body);
    if (most || fetched < 0 || skipped < 0 || query.limit_is_percent || query.with_ties || !has_order)
      return refuse(query, "this limit on rows").doc;
    most = fetched;
  }
  if (!most) return {};
  return skipped == 0 ? sql("LIMIT {}", print::number(*most))
                      : sql("LIMIT {} OFFSET {}", print::number(*most), print::number(skipped));
}

Rows Translator::named_table(const TableName& table) {
  const RowSource& source = *table.source;
  if (!table.clauses.empty() || !table.partition.empty() || !table.link.empty())
    refuse(table, "this clause of a table");
  if (source.is_dual) return {sql("(SELECT 'X' AS dummy)"), {{"dummy", Sort::kText}}};
  if (const auto common = common_tables_.find(source.common); common != common_tables_.end()) return common->second;
  std::optional<Rows> rows = source.relation == nullptr ? std::nullopt : relations_(*source.relation);
  if (!rows) report(kReadsRefused, table, {join(table.path, ".")});
  return std::move(rows).value_or(Rows());
}

Doc Translator::table(const TableRef& item, const Expr* limit) {
  if (const auto* join = item.as<Join>()) {
    constexpr std::array kWords{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN"};
    if (join->form > Join::Form::kCross || !join->partition_by.empty()) return refuse(item, "this kind of join").doc;
    const Doc left = table(*join->left);
    const Doc right = table(*join->right);
    const Doc joined = sql("{} {}", print::words(kWords.at(std::to_underlying(join->form))),
                           join->right->is<Join>() ? sql("({})", right) : right);
    if (join->form == Join::Form::kCross) return sql("{}\n{}", left, joined);
    return sql("{}\n{}", left,
               sql("{}\r  ON {}", joined, join->condition != nullptr ? operand(*join->condition).doc : sql("TRUE")));
  }
  Rows rows;
  const auto* derived = item.as<DerivedTable>();
  if (item.source != nullptr && item.is<TableName>()) {
    rows = named_table(item.to<TableName>());
  } else if (item.source != nullptr && derived != nullptr && !derived->lateral) {
    rows = query(*derived->query, item.source->columns, limit);
    rows.doc = sql("({})", rows.doc);
  } else {
    return refuse(item, "this item of FROM").doc;
  }
  const Source& source = sources_[item.source] = {
      aliases_.claim(item.source->name.empty() ? "subquery" : item.source->name), rows.columns};
  return sql("{} AS {}", rows.doc, name_doc(source.alias));
}

Term Translator::column(const ColumnRef& read) {
  const auto source = sources_.find(read.source);
  const auto index = static_cast<std::size_t>(read.column - read.source->columns.data());
  if (source == sources_.end() || index >= source->second.columns.size())
    return refuse(read, "this reference to a column");
  const Output& column = source->second.columns[index];
  if (column.name.empty()) return refuse(read, "a virtual column");
  return {sql("{}.{}", name_doc(source->second.alias), name_doc(column.name)), column.sort, column.scale};
}
}  // namespace landfall::googlesql
