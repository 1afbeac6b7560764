// Aggregate and analytic functions. Oracle sorts NULL last and BigQuery first, and BigQuery takes NULLS LAST in only
// some windows, so a key that may be NULL is preceded by a test for that.
#include <array>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

namespace {
Doc inner_order(Translator& translator, List<OrderItem> keys) {
  Docs docs;
  for (const OrderItem* key : keys) {
    if (bind::unconverted(*key->value).is<Literal>()) continue;
    const Doc value = translator.repeated(*key->value).doc;
    if (has_nulls_first(*key) == key->descending && !bind::is_never_null(*key->value))
      docs.push_back(key->descending ? sql("{} IS NOT NULL", tight(value)) : sql("{} IS NULL", tight(value)));
    docs.push_back(key->descending ? sql("{} DESC", value) : value);
  }
  return docs.empty() ? Doc() : sql("ORDER BY {}", commas(docs));
}

Doc frame_bound(Translator& translator, const Window& window, Window::Bound bound, const Expr* offset) {
  using enum Window::Bound;
  if (bound == kUnboundedPreceding) return sql("UNBOUNDED PRECEDING");
  if (bound == kUnboundedFollowing) return sql("UNBOUNDED FOLLOWING");
  if (offset == nullptr) return sql("CURRENT ROW");
  const std::int64_t rows = bind::integer_constant(*offset).value_or(-1);
  if (rows < 0 || window.frame_unit != "ROWS") return translator.refuse(window, "this window frame").doc;
  return sql("{} {}", print::number(rows), bound == kPreceding ? sql("PRECEDING") : sql("FOLLOWING"));
}

Doc over(Translator& translator, const BuiltinCall& call) {
  if (call.window == nullptr) return sql("");
  const Window& window = *call.window;
  Docs keys;
  for (const Expr* key : window.partition_by) {
    if (!bind::unconverted(*key).is<Literal>()) keys.push_back(translator.operand(*key).doc);
  }
  const Doc order = inner_order(translator, window.order_by);
  const bool needs_order = !window.order_by.empty() && call.builtin->name != "ROW_NUMBER";
  if (!window.base.empty() || window.frame_unit == "GROUPS" || (needs_order && !order))
    return translator.refuse(window, "this window").doc;
  Doc frame;
  if (!window.frame_unit.empty()) {
    frame = sql("{} BETWEEN {} AND {}", print::words(window.frame_unit),
                frame_bound(translator, window, window.start, window.start_offset),
                frame_bound(translator, window, window.end, window.end_offset));
  }
  return sql(" OVER ({})",
             print::spaced(Docs{keys.empty() ? Doc() : sql("PARTITION BY {}", commas(keys)), order, frame}));
}

Term string_aggregate(Translator& translator, const BuiltinCall& call) {
  const auto separator = call.arguments.size() > 1 ? bind::text_constant(*call.arguments[1]) : "";
  if (!separator || call.window != nullptr || call.distinct || call.type->kind == TypeKind::kClob)
    return translator.refuse(call, "this form of LISTAGG");
  const Doc text = translator.operand(*call.arguments[0]).doc;
  return {sql("STRING_AGG({}, {})", text,
              print::spaced(Docs{text_doc(*separator), inner_order(translator, call.order_by)})),
          Sort::kText};
}

Term neighbour(Translator& translator, const BuiltinCall& call) {
  const std::int64_t distance = call.arguments.size() > 1 ? bind::integer_constant(*call.arguments[1]).value_or(-1) : 1;
  if (distance < 0 || (call.arguments.size() > 2 && !bind::unconverted(*call.arguments[2]).is<Literal>()))
    return translator.refuse(call, "an offset or a default that is not a constant");
  std::vector<Term> terms{translator.operand(*call.arguments[0])};
  Docs arguments{terms[0].doc, print::number(distance)};
  if (call.arguments.size() > 2) arguments.push_back(terms.emplace_back(translator.operand(*call.arguments[2])).doc);
  Term term = translator.either(call, {}, terms);
  if (term.sort <= Sort::kFloat) arguments[0] = widened(terms[0], term.sort).doc;
  term.doc = print::call(print::words(call.builtin->name), arguments);
  return term;
}

// SUM of INT64 could overflow where NUMBER does not, and AVG of it would be a FLOAT64.
Term of_one_value(Translator& translator, const BuiltinCall& call) {
  const Identifier name = call.builtin->name;
  const Expr& value = *call.arguments[0];
  if (value.is<Star>()) return {sql("COUNT(*)"), Sort::kInteger};
  Term term = name == "COUNT" && !call.distinct ? translator.value(value) : translator.operand(value);
  if (name == "SUM" && !call.type->is_integer()) term = widened(term, Sort::kNumeric);
  if (name == "AVG" && term.is_exact_number()) {
    translator.report(kFixedPlaces, call);
    term = widened(term, Sort::kBigNumeric);
    term.scale = kWidestScale;
  }
  const Doc doc = sql("{}({}{}{})", print::words(name), call.distinct ? sql("DISTINCT ") : sql(""), term.doc,
                      call.clause("IGNORE NULLS") != nullptr ? sql(" IGNORE NULLS") : sql(""));
  return is_one_of(name, {"COUNT", "GROUPING"}) ? Term{doc, Sort::kInteger} : Term{doc, term.sort, term.scale};
}

Term without_window(Translator& translator, const BuiltinCall& call) {
  const Identifier name = call.builtin->name;
  const bool picks_a_row = is_one_of(name, {"FIRST_VALUE", "LAST_VALUE"});
  const auto is_known = [&](const Clause* clause) {
    return clause->words == "RESPECT NULLS" || (picks_a_row && clause->words == "IGNORE NULLS");
  };
  const auto holds_aggregate = [](const Expr* value) { return bind::block_contains(value, &bind::is_aggregate); };
  const bool is_nested = call.window == nullptr && std::ranges::any_of(call.arguments, holds_aggregate);
  const bool is_ordered = call.window != nullptr && !call.window->order_by.empty();
  if (call.keep.empty() && !is_nested && std::ranges::all_of(call.clauses, is_known) && (is_ordered || !picks_a_row)) {
    if (name == "LISTAGG") return string_aggregate(translator, call);
    if (is_one_of(name, {"LAG", "LEAD"})) return neighbour(translator, call);
    if (is_one_of(name, {"ROW_NUMBER", "RANK", "DENSE_RANK"}) && call.arguments.empty())
      return {sql("{}()", print::words(name)), Sort::kInteger};
    if (const auto tiles = name == "NTILE" ? bind::integer_constant(*call.arguments[0]) : std::nullopt)
      return {sql("NTILE({})", print::number(*tiles)), Sort::kInteger};
    if (picks_a_row || is_one_of(name, {"COUNT", "SUM", "AVG", "MIN", "MAX", "GROUPING"}))
      return of_one_value(translator, call);
  }
  return translator.refuse(call, std::format("this use of {}", name));
}
}  // namespace

Term translate_aggregate(Translator& translator, const BuiltinCall& call) {
  Term term = without_window(translator, call);
  term.doc = sql("{}{}", term.doc, over(translator, call));
  return term;
}
}  // namespace landfall::googlesql
