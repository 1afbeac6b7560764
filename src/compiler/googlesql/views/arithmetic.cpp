// Arithmetic and conversions. BigQuery rounds a product to its type's decimals in silence and divides integers as
// floats, so each operation is done in a type that holds its result. An overflow fails aloud in both engines.
#include <charconv>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/types.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

namespace {
Term number_arithmetic(Translator& translator, const Binary& binary) {
  Term left = translator.operand(*binary.left);
  const Term right = translator.operand(*binary.right);
  const bool is_exact = left.is_exact_number() && right.is_exact_number();
  if (binary.op == Operator::kDivide) {
    return is_exact ? quotient(translator, binary, left, right.doc)
                    : Term{infix(Precedence::kMultiply, left.doc, "/", right.doc), Sort::kFloat};
  }
  const bool multiplies = binary.op == Operator::kMultiply;
  const int scale = multiplies ? left.scale + right.scale : std::max(left.scale, right.scale);
  // The binder's type is an integer only if the result is proven to fit one.
  Sort sort = std::max({left.sort, right.sort, binary.type->is_integer() ? Sort::kInteger : Sort::kNumeric});
  if (scale > kNumericDigits.fraction || (multiplies && !binary.type->is_integer() && scale == 0))
    sort = std::max(sort, Sort::kBigNumeric);
  if (is_exact && scale > kWidestScale) translator.report(kFixedPlaces, binary);
  if (right.sort < sort) left = widened(left, sort);
  const Doc doc = multiplies                    ? infix(Precedence::kMultiply, left.doc, "*", right.doc)
                  : binary.op == Operator::kAdd ? infix(Precedence::kAdd, left.doc, "+", right.doc)
                                                : infix(Precedence::kAdd, left.doc, "-", right.doc);
  return {doc, sort, std::min(scale, kWidestScale)};
}

// "3 DAY". Months are refused: Oracle fails on a day that the month lacks, and BigQuery takes its last.
Doc interval_of(Translator& translator, const Expr& length) {
  if (const auto* literal = bind::unconverted(length).as<IntervalLiteral>()) {
    int count = 0;
    const std::string text(literal->value);
    const bool is_whole =
        std::from_chars(text.data(), text.data() + text.size(), count).ptr == text.data() + text.size();
    if (is_whole && !text.empty() && text.size() < 10 && literal->trailing.empty() &&
        length.type->kind == TypeKind::kIntervalDs)
      return sql("{} {}", print::number(count), print::words(literal->leading));
  }
  if (length.type->is_interval()) return translator.refuse(length, "this interval").doc;
  const Term days = translator.operand(length);
  if (days.sort == Sort::kInteger) return sql("{} DAY", operand(days.doc, Precedence::kSign));
  return sql("CAST(ROUND({} * 86400) AS INT64) SECOND", operand(days.doc, Precedence::kMultiply));
}

Term date_arithmetic(Translator& translator, const Binary& binary) {
  const Term moment = translator.operand(*binary.left);
  if (moment.sort != Sort::kDateTime || binary.type->is_interval())
    return translator.refuse(binary, "arithmetic on intervals or on times with a zone");
  if (binary.type->is_numeric()) {
    const Doc seconds = sql("DATETIME_DIFF({}, {}, SECOND)", moment.doc, translator.operand(*binary.right).doc);
    return quotient(translator, binary, {seconds, Sort::kInteger}, sql("86400"));
  }
  return {sql("{}({}, INTERVAL {})", binary.op == Operator::kAdd ? sql("DATETIME_ADD") : sql("DATETIME_SUB"),
              moment.doc, interval_of(translator, *binary.right)),
          Sort::kDateTime};
}

// Oracle writes no zero before the point.
Term number_as_text(Translator& translator, const Expr& node, const Term& number) {
  const Doc text = sql("CAST({} AS STRING)", number.doc);
  if (number.scale == 0) return {text, Sort::kText};
  if (number.scale >= kWidestScale) translator.report(kShownPlaces, node);
  return {sql(R"(REGEXP_REPLACE({}, '^(-?)0[.]', '\\1.'))", text), Sort::kText};
}

Term as_number(Translator& translator, const Expr& node, const Expr& from, Term term) {
  if (term.sort == Sort::kText) {
    const std::string_view digits = bind::text_constant(from).value_or("");
    const bool is_integer = !digits.empty() && digits.size() <= 18 && std::ranges::all_of(digits, is_digit);
    term = is_integer ? Term{print::number(std::stoll(std::string(digits))), Sort::kInteger}
                      : Term{sql("CAST({} AS BIGNUMERIC)", term.doc), Sort::kBigNumeric, kWidestScale};
  }
  if (node.type->kind == TypeKind::kFloat) return widened(term, Sort::kFloat);
  if (!term.is_exact_number()) return translator.refuse(node, "the conversion of a binary float to NUMBER");
  if (!node.is<Cast>() || !node.type->has_limits()) return term;
  if (!node.type->scale) return translator.refuse(node, "a cast to FLOAT");
  const int scale = *node.type->scale;
  if (scale >= term.scale) return term;
  term = widened(term, Sort::kNumeric);
  return {sql("ROUND({}, {})", term.doc, print::number(scale)), term.sort, std::max(scale, 0)};
}
}  // namespace

Term widened(const Term& number, Sort sort) {
  if (number.sort >= sort) return number;
  const Doc type = sort == Sort::kNumeric      ? sql("NUMERIC")
                   : sort == Sort::kBigNumeric ? sql("BIGNUMERIC")
                                               : sql("FLOAT64");
  return {sql("CAST({} AS {})", number.doc, type), sort, number.scale};
}

Term quotient(Translator& translator, const Node& at, const Term& dividend, Doc divisor) {
  translator.report(kFixedPlaces, at);
  return {infix(Precedence::kMultiply, widened(dividend, Sort::kBigNumeric).doc, "/", divisor), Sort::kBigNumeric,
          kWidestScale};
}

Term translate_arithmetic(Translator& translator, const Binary& binary) {
  return binary.left->type->is_numeric() ? number_arithmetic(translator, binary) : date_arithmetic(translator, binary);
}

Term translate_conversion(Translator& translator, const Expr& node, const Expr& from) {
  const Type& to = *node.type;
  const Term term = translator.operand(from);
  const bool is_cast = node.is<Cast>();
  if (to.is_numeric() && (term.sort <= Sort::kFloat || term.sort == Sort::kText))
    return as_number(translator, node, from, term);
  if (to.is_text() && !is_cast && term.is_exact_number()) return number_as_text(translator, node, term);
  if (to.is_text() && !is_cast && term.sort == Sort::kText)
    return from.type->kind == TypeKind::kClob && to.kind != TypeKind::kClob ? text_or_null(term.doc) : term;
  if (to.kind == TypeKind::kDate && term.sort == Sort::kDateTime)
    return from.type->kind == TypeKind::kDate ? term : Term{sql("DATETIME_TRUNC({}, SECOND)", term.doc), term.sort};
  const bool keeps_fraction = !is_cast || from.type->kind == TypeKind::kDate || to.scale.value_or(6) >= 6;
  if (to.kind == TypeKind::kTimestamp && term.sort == Sort::kDateTime && keeps_fraction) return term;
  if (!is_cast && to.storage == Storage::kInstant && term.sort == Sort::kInstant) return term;
  return translator.refuse(node, std::format("this conversion from {} to {}", describe(*from.type), describe(to)));
}
}  // namespace landfall::googlesql
